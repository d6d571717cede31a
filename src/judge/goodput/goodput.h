// Where a job's time went, from the times of its step lines and events.
#pragma once

#include <map>
#include <vector>

#include "judge/goodput/courses.h"
#include "model/measurements.h"

namespace shakedown::judge {

// Sets the goodput, and adds the metrics that come of the timeline unless the workload gives its own of those names.
void add_goodput(const std::vector<TimedAttempt>& attempts, std::optional<int64_t> promised_steps,
                 const std::map<std::string, MetricRule>& rules, Measurements& measured);

}  // namespace shakedown::judge
