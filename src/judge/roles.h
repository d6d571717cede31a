// The measurements of a job with roles, from those of each role: a client's losses are no trainer's, nor its steps.
#pragma once

#include <vector>

#include "model/job_spec.h"
#include "model/measurements.h"

namespace shakedown::judge {

// The roles in the order in which they speak for the job: those that do the work, and then the services.
std::vector<size_t> roles_by_weight(const JobSpec& job);

// A metric that several roles give is the first one's, and is a row for each as well: "loss[role=trainer]".
Measurements join_roles(const JobSpec& job, std::vector<Measurements> of_roles);

}  // namespace shakedown::judge
