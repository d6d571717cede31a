// Made-up runs, for the tests and the benchmark of the reports.
#pragma once

#include <fmt/core.h>

#include "model/records.h"

namespace shakedown::testing {

inline RunRecord empty_run(const fs::path& folder) {
  const Time started = *parse_date("2027-01-05");
  return {.id = 7,
          .suite = folder / "shakedown.yaml",
          .home = folder / ".shakedown",
          .folder = folder / ".shakedown/runs/7",
          .started = started,
          .ended = started + std::chrono::seconds(65)};
}

// Adds a job that passed at its first attempt. The result lasts until the next is added.
inline JobRecord& add_job(RunRecord& run, const std::string& test, const Matrix& matrix = {}) {
  JobRecord& job = run.jobs.emplace_back();
  job.id = static_cast<JobId>(run.jobs.size());
  job.run = run.id;
  job.spec.test = job.spec.name = test;
  job.spec.matrix = matrix;
  for (const AxisValue& each : matrix) {
    job.spec.name += fmt::format("{}{}={}", &each == matrix.data() ? '[' : ',', each.axis, each.value);
  }
  if (!matrix.empty()) job.spec.name += ']';
  job.folder = run.folder / std::to_string(job.id);
  job.verdict = Verdict::passed;
  job.ran = std::chrono::seconds(12);
  job.attempts.push_back({.submitted = run.started, .started = run.started, .ended = run.started + job.ran});
  return job;
}

inline JobRecord& fail_job(JobRecord& job, Cause cause, const std::string& line = "boom", int64_t number = 1) {
  job.verdict = blame_of(cause) == Blame::infra ? Verdict::infra : Verdict::failed;
  job.failure = {.cause = cause, .host = 0, .hint = "Try a smaller batch.", .evidence = {{"host-0.log", number, line}}};
  job.attempts.back().failure = job.failure;
  return job;
}

inline void write_host_log(const JobRecord& job, std::string_view text, int host = 0) {
  const fs::path folder = job.attempt_folder(job.attempts.back().number);
  make_folders(folder);
  write_file(folder / fmt::format("host-{}.log", host), text);
}

}  // namespace shakedown::testing
