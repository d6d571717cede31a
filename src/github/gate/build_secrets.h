// Which pull requests may have a stack built with the server's secrets.
#pragma once

#include <string>
#include <vector>

#include "model/job_spec.h"

namespace shakedown::github {

// It, or a stack that it is built on, mounts a secret or the ssh agent.
bool is_built_with_secrets(const StackSpec& stack);

// Why the job is not run, if one of its stacks asks for a secret that no stack of the base branch has; otherwise empty.
std::string build_secret_refusal(const JobSpec& job, const std::vector<StackSpec>& base);

}  // namespace shakedown::github
