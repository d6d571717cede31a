// Where the output of a job's fixtures is, and the secrets that it must not hold.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/records.h"

namespace shakedown {

// In the folder of the attempt that the script came before, or after. `script` is "up" or "down".
std::string fixture_log_name(std::string_view fixture, std::string_view script);

struct FixtureLog {
  int attempt = 0;
  std::string file;
};
// Those that are on the disk, oldest first.
std::vector<FixtureLog> fixture_logs(const JobRecord& job, const FixtureSpec& fixture);

// The names of the job's own and of its fixtures'.
std::vector<std::string> secrets_with_fixtures(const JobSpec& job);

}  // namespace shakedown
