// The back end for machines that the user's ssh reaches.
#pragma once

#include "backend/backend.h"

namespace shakedown::backend {

std::unique_ptr<Backend> make_ssh(const TargetSpec& target, const Context& context);

// What this machine lacks to run jobs over ssh at all; empty if nothing.
std::string missing_for_ssh(const TargetSpec& target);

}  // namespace shakedown::backend
