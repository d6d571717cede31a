// The back end that runs every host of a job on this machine.
#pragma once

#include "backend/backend.h"

namespace shakedown::backend {

std::unique_ptr<Backend> make_local(const TargetSpec& target, const Context& context);

}  // namespace shakedown::backend
