#include "engine/interrupt.h"

#include <fmt/core.h>

#include "engine/metric_options.h"
#include "judge/recovery.h"
#include "model/records.h"

namespace shakedown::engine {
namespace {

constexpr const char* kInterruptedName = "interrupted";

Measurements logged_by(const backend::Launch& launch, int attempt) {
  const std::vector<std::string> folder = {attempt_folder(launch.folder.parent_path(), attempt)};
  return evidence::measure_paths(folder, metric_options(launch.job));
}

}  // namespace

std::optional<int> interrupted_attempt(const fs::path& job_folder, int last) {
  for (int attempt = 1; attempt <= last; ++attempt) {
    if (std::error_code ignored; fs::exists(attempt_folder(job_folder, attempt) / kInterruptedName, ignored))
      return attempt;
  }
  return std::nullopt;
}

Failure record_interruption(const backend::Launch& launch, int64_t steps) {
  const int host = launch.job.work.interrupt->host;
  const std::string text = fmt::format("host {} was interrupted after {} steps, as the test asks", host, steps);
  write_file(launch.folder / kInterruptedName, text + "\n");
  return {.cause = Cause::preempted,
          .host = host,
          .hint = "The next attempt must resume from a checkpoint.",
          .evidence = {{kInterruptedName, 1, text}}};
}

std::optional<Failure> judge_interruption(const backend::Launch& launch, std::optional<Failure> failure) {
  const Interrupt& wanted = *launch.job.work.interrupt;
  const auto interrupted = interrupted_attempt(launch.folder.parent_path(), launch.attempt);
  const auto host_finished = [&] {
    return protocol::ended_well(read_file_if_exists(launch.folder / protocol::result_name(wanted.host)).value_or(""));
  };
  if (interrupted ? interrupted == launch.attempt && host_finished() : !failure) {
    return Failure{
        .cause = Cause::incomplete,
        .hint =
            "The job ended before it could be interrupted, so its recovery is untested. Give it more steps, "
            "or an earlier `at_step`; the steps must show in its log.",
        .evidence = {{protocol::log_name(wanted.host), 0, fmt::format("not interrupted at step {}", wanted.at_step)}}};
  }
  if (failure) return failure;
  return judge::judge_recovery(logged_by(launch, *interrupted), logged_by(launch, launch.attempt));
}

}  // namespace shakedown::engine
