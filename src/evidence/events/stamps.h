// Reads the time at the start of a log's lines.
#pragma once

#include <optional>
#include <string_view>

#include "evidence/log/scanner.h"

namespace shakedown::evidence {

// A wrapper's time is on every line and in one zone, so it counts before the program's own.
inline std::string_view stamped_part(const Line& line) {
  return line.prefix.time.empty() ? line.text : line.prefix.time;
}

// For one log, since a stamp with no year is of the year that puts it nearest to the one before.
class StampReader {
 public:
  // In seconds since 1970; a stamp that names no zone is taken for UTC.
  std::optional<double> read(std::string_view text);

 private:
  double in_likeliest_year(int month, int day, double time_of_day);

  std::optional<double> last_;
  std::optional<double> last_without_year_;
  int year_ = 0;
};

}  // namespace shakedown::evidence
