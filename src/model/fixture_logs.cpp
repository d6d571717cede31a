#include "model/fixture_logs.h"

#include <fmt/core.h>

namespace shakedown {

std::string fixture_log_name(std::string_view fixture, std::string_view script) {
  return fmt::format("fixture-{}-{}.log", fixture, script);
}

std::vector<FixtureLog> fixture_logs(const JobRecord& job, const FixtureSpec& fixture) {
  std::vector<FixtureLog> logs;
  for (const AttemptRecord& attempt : job.attempts) {
    for (const char* script : {"up", "down"}) {
      std::string file = fixture_log_name(fixture.name, script);
      if (std::error_code missing; fs::is_regular_file(job.attempt_folder(attempt.number) / file, missing))
        logs.push_back({attempt.number, std::move(file)});
    }
  }
  return logs;
}

std::vector<std::string> secrets_with_fixtures(const JobSpec& job) {
  std::vector<std::string> names = job.work.secrets;
  for (const FixtureSpec& fixture : job.work.fixtures)
    names.insert(names.end(), fixture.secrets.begin(), fixture.secrets.end());
  return names;
}

}  // namespace shakedown
