// When the metrics that come of a job's timeline can be held against its history.
#pragma once

#include <optional>

#include "judge/history/regression.h"
#include "model/records.h"
#include "store/store.h"

namespace shakedown::engine {

// The metric's rule for this job, or nothing if it is not judged. Any other metric's stays as it is.
std::optional<judge::RegressionRule> in_the_circumstances(judge::RegressionRule rule, const Metric& metric,
                                                          const JobRecord& job, const std::optional<JobRecord>& good);
// The job's last good run, where one of its metrics needs that.
std::optional<JobRecord> good_run_for_circumstances(store::Store& store, const JobRecord& job);

}  // namespace shakedown::engine
