// The back end that creates TPU slices or VMs on Google Cloud for each attempt.
#pragma once

#include "backend/backend.h"

namespace shakedown::backend {

std::unique_ptr<Backend> make_gcp(const TargetSpec& target, const Context& context);

}  // namespace shakedown::backend
