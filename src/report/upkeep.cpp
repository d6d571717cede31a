#include "report/upkeep.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"

namespace shakedown::report {

std::string gc_report(const Garbage& collected, bool dry_run, bool as_json) {
  if (as_json) {
    return dump_json({{"dry_run", dry_run},
                      {"runs", collected.runs},
                      {"shared_folders", collected.shared_folders},
                      {"stacks", collected.stacks},
                      {"bytes", collected.bytes},
                      {"resources", collected.resources},
                      {"unfinished", collected.unfinished},
                      {"warnings", collected.warnings}}) +
           "\n";
  }
  const std::string_view verb = dry_run ? "Would remove" : "Removed";
  std::string text =
      fmt::format("{} the files of {}, {} and {}: {}.\n", verb, count_of(collected.runs.size(), "run"),
                  count_of(collected.shared_folders, "shared folder"), count_of(collected.stacks, "installed stack"),
                  format_bytes(static_cast<double>(collected.bytes)));
  for (const std::string& resource : collected.resources)
    text += fmt::format("{} {}.\n", verb, printable_line(resource));
  for (const RunId run : collected.unfinished) text += fmt::format("Left run {}, which is unfinished.\n", run);
  return text;
}

std::string doctor_report(const std::vector<Examined>& found, const Terminal& terminal, bool as_json) {
  Json checks = Json::array();
  Table table;
  for (const Examined& one : found) {
    checks.push_back({{"target", one.target}, {"ok", one.ok}, {"subject", one.subject}, {"detail", one.detail}});
    table.add({printable_line(one.target),
               one.ok ? terminal.paint(Ink::green, "ok") : terminal.paint(Ink::red, "PROBLEM"),
               printable_line(one.subject), printable_line(one.detail)});
  }
  return as_json ? dump_json({{"ok", std::ranges::all_of(found, &Examined::ok)}, {"checks", checks}}) + "\n"
                 : table.render();
}

}  // namespace shakedown::report
