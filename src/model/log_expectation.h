// One entry of a test's `expect_log`: lines that the job's logs must hold, or must not.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace shakedown {

struct LogExpectation {
  std::vector<std::string> patterns;  // a line counts if it holds them all
  int64_t min = 1;
  std::optional<int64_t> max;
  std::vector<int64_t> saved_steps;  // in place of patterns: each needs a line that says it was saved
  std::string file;                  // in the hosts' output folders, in place of their logs
  std::string role;                  // whose logs count; empty: all
  std::optional<int> host;           // within the role
  bool each_host = false;            // it holds of each log, and not of their sum
  bool last_attempt = false;         // and not all

  bool operator==(const LogExpectation&) const = default;
};

}  // namespace shakedown
