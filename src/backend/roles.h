// An attempt of a job with roles, role by role. The host runners do the waiting and the stopping among themselves, so
// a back end only gives each host its role's machine, stack and specification.
#pragma once

#include <vector>

#include "backend/backend.h"

namespace shakedown::backend {

// One for each role, with that role as its job; or the launch itself if the job has none.
std::vector<Launch> role_launches(const Launch& launch);

// Gives back the copies of the job's stacks that were leased to the attempt's folder. Blocks.
void end_leases(const Launch& launch, const Context& context);

}  // namespace shakedown::backend
