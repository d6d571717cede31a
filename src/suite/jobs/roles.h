// Gives a job the roles that its test describes.
#pragma once

#include <functional>

#include "suite/jobs/test.h"

namespace shakedown::suite {

// The job that a test with these settings would have, if it had no roles. `with_hardware` is false where the target's
// accelerator is not wanted either; `own_stack` is true for a stack that is not the test's.
using JobOfSettings = std::function<JobSpec(const yaml::Node& settings, bool with_hardware, bool own_stack)>;

// For settings that have `roles`.
JobSpec job_with_roles(const yaml::Node& settings, const JobOfSettings& job_of);

}  // namespace shakedown::suite
