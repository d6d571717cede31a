// The back end that runs each attempt as a JobSet, or as an Indexed Job where the cluster has no JobSet.
#pragma once

#include "backend/backend.h"

namespace shakedown::backend {

std::unique_ptr<Backend> make_kubernetes(const TargetSpec& target, const Context& context);

}  // namespace shakedown::backend
