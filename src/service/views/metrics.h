// A job's metrics with their points, and with what was found of each.
#pragma once

#include "base/json_fwd.h"
#include "model/records.h"

namespace shakedown::service::views {

// Whether it has ended, and left a dump or a profile to inspect.
bool has_programs(const JobRecord& job);
// To the metrics as `run --json` has them.
void add_metric_details(const JobRecord& job, Json& metrics);

}  // namespace shakedown::service::views
