// Whether a job ran on the accelerators that it was given.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/doubt.h"
#include "model/job_spec.h"
#include "protocol/attempt.h"

namespace shakedown::judge {

// What each host should have, by its accelerator and by what is asked of Slurm; 0 if neither says.
int chips_asked_for(const Placement& where);

// "8 x NVIDIA H100", or "cpu"; empty if no framework said.
std::string describe_devices(const protocol::ObservedDevices& seen);

// One for each host that ran on the CPU, or on too few chips. `trained` says whether the job logged any step.
Doubts doubt_devices(const JobSpec& job, const std::vector<std::optional<protocol::HostResult>>& hosts, bool trained);

}  // namespace shakedown::judge
