// One job of a pull request: what runs is the pull request's, and where it runs and what passes is the base's. Pure.
#pragma once

#include <string>
#include <vector>

#include "model/job_spec.h"

namespace shakedown::github {

struct HeldJob {
  JobSpec spec;
  std::vector<std::string> overruled;  // each continues "This pull request ..."
};

// A job that both have. The pull request may raise the bar, and never lower it.
HeldJob hold_to_base(const JobSpec& base, const JobSpec& proposed);
// A job that only the pull request has, but for its target and its fixtures. `secrets` are those that its test has on
// the base branch.
HeldJob hold_new_job(const JobSpec& proposed, const std::vector<std::string>& secrets);

}  // namespace shakedown::github
