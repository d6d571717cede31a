// A job's goodput as one bar over time, with the parts that it adds up from.
#pragma once

#include <string>

#include "model/goodput.h"
#include "report/terminal.h"

namespace shakedown::report {

// Each is empty for an empty goodput, and gives the reason where there is no figure.
std::string goodput_text(const Goodput& goodput, std::string_view indent, const Terminal& terminal);
std::string goodput_html(const Goodput& goodput);

}  // namespace shakedown::report
