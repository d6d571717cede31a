// The log of a long-running command.
#pragma once

#include <string_view>

namespace shakedown {

// One line with the time, on standard error. Any thread may call it.
void log_line(std::string_view text);

}  // namespace shakedown
