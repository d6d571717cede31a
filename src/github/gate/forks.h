// What code from a fork may do, and what is kept from it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/stacks/inputs.h"
#include "base/files.h"
#include "github/options.h"
#include "model/job_spec.h"

namespace shakedown::github {

struct ForkRules {
  ForkAllowance allowed;
  std::optional<std::vector<std::string>> targets;
  std::vector<StackSpec> stacks;  // of the base branch
  std::vector<fs::path> changed;  // by the pull request, relative to the suite's folder
};

// Why a fork may not run this job; empty if it may. Pure.
std::string fork_refusal(const JobSpec& job, const app::StackInputs& inputs, const ForkRules& rules);

// Takes the secrets away, and of `inherited` all but what a workload needs to find its programs and its devices. Pure.
void confine_fork(JobSpec& job, const std::vector<std::string>& inherited, const ForkAllowance& allowed);

}  // namespace shakedown::github
