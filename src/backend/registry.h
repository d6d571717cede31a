// The back ends. Each is defined in its own folder.
#pragma once

#include "backend/backend.h"

namespace shakedown::backend {

std::unique_ptr<Backend> make_gcp(const TargetSpec& target, const Context& context);
std::unique_ptr<Backend> make_kubernetes(const TargetSpec& target, const Context& context);
std::unique_ptr<Backend> make_local(const TargetSpec& target, const Context& context);
std::unique_ptr<Backend> make_slurm(const TargetSpec& target, const Context& context);
std::unique_ptr<Backend> make_ssh(const TargetSpec& target, const Context& context);

}  // namespace shakedown::backend
