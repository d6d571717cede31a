// Jobs and runs in brief, for pages that list many: no metrics, attempts or test cases are read.
#pragma once

#include "store/store.h"

namespace shakedown::store {

struct JobSummary {
  JobId id = 0;
  RunId run = 0;
  std::string name;
  std::string series;
  std::string test;
  std::string stack;
  std::string target;
  std::string owner;
  std::vector<std::string> tags;
  std::string label;  // of a side job
  JobId parent = 0;
  std::optional<Verdict> verdict;
  bool quarantined = false;
  bool started = false;  // an attempt is on its hosts now
  std::optional<Failure> failure;
  std::string reason;
  std::vector<Change> changed;
  Duration queued{};
  Duration ran{};
  std::optional<Sameness> comparison;
  size_t doubts = 0;
  Purpose purpose = Purpose::main;
  GitState git;
  std::optional<int> behind;  // by how many commits the main branch is ahead of it, if that is known
};

std::optional<JobSummary> summarise_job(Store& store, JobId id);
// Side jobs included.
std::vector<JobSummary> summarise_jobs(Store& store, RunId run);

// For each job of the served suite, the latest on the main branch that has a verdict, other than a withdrawn rerun.
std::vector<JobSummary> latest_served_jobs(Store& store);
std::map<std::string, double> metric_values(Store& store, JobId job);

struct AttemptCounts {
  int attempts = 0;
  std::optional<int> hosts;
};
AttemptCounts count_attempts(Store& store, JobId job);

struct RunSummary {
  RunRecord run;               // its `jobs` are one of each kind, which is enough for verdict_of
  std::vector<size_t> counts;  // of each of those kinds
  std::optional<Purpose> purpose;
  bool owned = false;
};

bool has_run(Store& store, RunId id);
RunSummary summarise_run(Store& store, RunId id);
// Newest first.
std::vector<RunId> runs_before(Store& store, RunId before, size_t most);
// The runs that have not ended, each with how many of its jobs have no verdict.
std::map<RunId, size_t> unfinished_runs(Store& store);

}  // namespace shakedown::store
