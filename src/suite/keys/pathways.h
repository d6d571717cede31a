// `launcher: pathways`, and the test's key `pathways`.
#pragma once

#include "base/yaml.h"
#include "model/job_spec.h"

namespace shakedown::suite {

// If the settings ask for that launcher, turns the job, which is whole otherwise, into the head and its servers.
void add_pathways(const yaml::Node& settings, JobSpec& job);

}  // namespace shakedown::suite
