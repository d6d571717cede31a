#include "base/log.h"

#include <fmt/core.h>

#include <cstdio>

#include "base/escape.h"
#include "base/time.h"

namespace shakedown {

void log_line(std::string_view text) {
  std::fputs(fmt::format("{} {}\n", format_time(current_time()), printable_line(text)).c_str(), stderr);
}

}  // namespace shakedown
