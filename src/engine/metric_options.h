// How a job's metrics are read.
#pragma once

#include "evidence/metrics/collector.h"
#include "model/job_spec.h"

namespace shakedown::engine {

// Files that were last written before `written_since` are an earlier attempt's.
evidence::MetricOptions metric_options(const JobSpec& job, std::optional<Time> written_since = std::nullopt);

}  // namespace shakedown::engine
