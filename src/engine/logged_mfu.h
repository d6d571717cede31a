// MFU from the TFLOP/s that a workload logs.
#pragma once

#include "model/job_spec.h"
#include "model/measurements.h"

namespace shakedown::engine {

// Over the bf16 peak of the job's chip, unless the logs or a profile have given it.
void add_logged_mfu(const JobSpec& job, Measurements& measured);

}  // namespace shakedown::engine
