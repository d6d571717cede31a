// The back end for Slurm. The home, the cache and the suite must be on a file system that the nodes share.
#pragma once

#include "backend/backend.h"

namespace shakedown::backend {

std::unique_ptr<Backend> make_slurm(const TargetSpec& target, const Context& context);

}  // namespace shakedown::backend
