// An inspection for a terminal, and as a page.
#pragma once

#include <string>
#include <vector>

#include "model/inspection.h"
#include "report/inspect/outline.h"
#include "report/terminal.h"

namespace shakedown::report {

std::vector<diff::Section> inspection_sections(const Inspection& inspection, inspect::Medium medium);
std::string inspection_text(const Inspection& inspection, const Terminal& terminal);
std::string inspection_html(const Inspection& inspection);

}  // namespace shakedown::report
