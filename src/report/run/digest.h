// What a reader of a run must see, with whatever many jobs have in common said once.
#pragma once

#include <string>
#include <vector>

#include "report/run/state.h"

namespace shakedown::report {

// The finished jobs that are not green, in groups that ended alike; the most pressing first.
std::vector<JobList> group_failures(const RunRecord& run);
// "12 failed (timeout), 3 skipped", of the groups from `first` on.
std::string remaining_failures(const std::vector<JobList>& groups, size_t first);
// What the jobs that broke have in common: "4 jobs broke, all on stack nightly, none on stable."
std::vector<std::string> failure_patterns(const RunRecord& run);

// Something to know that decides no verdict.
struct Notice {
  std::string kind;
  std::string text;
  JobList jobs;
};
// Each kind's first notice comes before any kind's second, so that a cut list still shows every kind.
std::vector<Notice> gather_notices(const RunRecord& run);

// The metrics that describe the workloads, and the jobs that have any of them.
struct MetricTable {
  std::vector<std::string> metrics;
  JobList jobs;
  size_t jobs_left_out = 0;
};
MetricTable headline_metrics(const RunRecord& run, size_t most_metrics, size_t most_jobs);
// "0.52 s (+3.1%)"; empty if the job lacks the metric.
std::string metric_cell(const JobRecord& job, const std::string& metric);

// At most `most` of the jobs, in their order; those that passed are the first to go.
JobList most_pressing(JobList jobs, size_t most);

}  // namespace shakedown::report
