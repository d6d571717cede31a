// What a user can ask for, as plain values: a run, a comparison with an old side, a bisection, a clean-up.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/comparison/comparison.h"
#include "model/records.h"

namespace shakedown {

struct NewRun {
  std::map<std::string, std::string> vars;
  RunOptions options;
  bool reuse_needs = false;  // a needed job that passed when it last ran is not run again, if its output is still there
  std::optional<Purpose> purpose;  // otherwise git decides
  // Changes each job's specification before it is stored.
  std::function<void(JobSpec&)> adjust;
  std::optional<GitState> git;  // otherwise that of the suite's folder
  std::string started_by;       // for a run that no command starts
  // Called in the transaction that stores the run, for what must be recorded with it or not at all.
  std::function<void(const RunRecord&)> stored;
};

struct AgainstRequest {
  std::string reference;  // a commit, or stack=NAME
  int repeats = 1;
  ComparisonOptions options;
  // If set, it may change each job's old side, and returns false for a job that is not to be compared.
  std::function<bool(JobSpec&)> admit;
};

struct BisectRequest {
  JobId good = 0;
  JobId bad = 0;
  std::string metric;  // empty: the bad job's failure, or else its worst metric
  std::optional<int> most_trials;
  std::optional<double> most_host_hours;
  bool fresh = false;  // forget an earlier search between the same jobs
  // Instead of searching, run the good job once with these changes: "env:NAME", "package:jax=0.7.1", "none".
  std::vector<std::string> only;
};

struct Retention {
  Duration files{};   // a finished run's logs, output and reports, and an unused stack, are kept this long
  Duration shared{};  // and its shared folders this long
  size_t latest = 0;  // this many of the latest runs are kept whole
  bool dry_run = false;
  std::optional<Duration> stacks;               // for unused stacks, in place of `files`
  std::vector<std::string> forgotten_fixtures;  // by name: those that were removed by hand
};

}  // namespace shakedown
