// How a job's metrics are read.
#pragma once

#include "evidence/metrics/collector.h"
#include "model/job_spec.h"

namespace shakedown::engine {

evidence::MetricOptions metric_options(const JobSpec& job, bool follows_an_attempt = false);

}  // namespace shakedown::engine
