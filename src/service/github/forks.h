// What code from a fork may do, and what is kept from it.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/files.h"
#include "model/job_spec.h"
#include "service/github/options.h"

namespace shakedown::service::github {

// What building a stack reads, as far as its text shows. It errs on the side of too much.
struct StackInputs {
  std::set<fs::path> paths;  // files and folders, relative to the suite's folder
  bool has_credentials = false;
};

// `folder` is the suite's, in the base branch's checkout.
StackInputs inputs_of(const StackSpec& stack, const fs::path& folder);

struct ForkRules {
  ForkAllowance allowed;
  std::optional<std::vector<std::string>> targets;
  std::vector<StackSpec> stacks;  // of the base branch
  std::vector<fs::path> changed;  // by the pull request, relative to the suite's folder
};

// Why a fork may not run this job; empty if it may. Pure.
std::string fork_refusal(const JobSpec& job, const StackInputs& inputs, const ForkRules& rules);

// Takes the secrets away, and of `inherited` all but what a workload needs to find its programs and its devices. Pure.
void confine_fork(JobSpec& job, const std::vector<std::string>& inherited, const ForkAllowance& allowed);

}  // namespace shakedown::service::github
