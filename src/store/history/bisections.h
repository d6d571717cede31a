// The record of each search for what broke a job.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace shakedown::store {

struct BisectionRecord {
  JobId bad = 0;
  std::optional<RunId> run;  // none if there was nothing to try
  Time time;
  bool ended = false;
  std::string summary;
  std::string answer;  // JSON, as `bisect --json` prints it
};

// Takes the place of its run's record that has not ended, or that says the same.
void save_bisection(Store& store, const BisectionRecord& record);
// These two give the newest first.
std::vector<BisectionRecord> bisections_of_job(Store& store, JobId bad);
std::vector<BisectionRecord> bisections_of_run(Store& store, RunId run);
// Of the series' jobs of the main branch within these ids: the latest that found an exact cause, or else the latest.
std::optional<BisectionRecord> best_bisection(Store& store, const std::string& series, JobId first, JobId last);

}  // namespace shakedown::store
