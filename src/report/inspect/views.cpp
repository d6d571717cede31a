#include "report/inspect/views.h"

#include <algorithm>
#include <iterator>

#include "base/escape.h"
#include "report/diff/views.h"
#include "report/html/page.h"
#include "report/inspect/outline.h"
#include "report/profile/summary.h"

namespace shakedown::report {

std::vector<diff::Section> inspection_sections(const Inspection& inspection, inspect::Medium medium) {
  std::vector<diff::Section> sections = inspect::program_sections(inspection, medium);
  if (inspection.profile) {
    std::ranges::move(profile::summary_sections(*inspection.profile, medium == inspect::Medium::page ? 40 : 8),
                      std::back_inserter(sections));
  }
  return sections;
}

std::string inspection_text(const Inspection& inspection, const Terminal& terminal) {
  std::string text = terminal.paint(Ink::bold, printable_line(inspection.label)) + '\n';
  for (const diff::Section& section : inspection_sections(inspection, inspect::Medium::terminal))
    text += section_text(section, terminal);
  return text;
}

std::string inspection_html(const Inspection& inspection) {
  std::string page = html::page_start(inspection.label) + html::element("h1", inspection.label);
  for (const diff::Section& section : inspection_sections(inspection, inspect::Medium::page))
    page += section_html(section);
  diff::Section warnings{.title = "Warnings", .notes = inspection.damage};
  warnings.notes.insert(warnings.notes.end(), inspection.warnings.begin(), inspection.warnings.end());
  return page + (warnings.notes.empty() ? "" : section_html(warnings)) + html::page_end();
}

}  // namespace shakedown::report
