// What `run` and `doctor` check before anything is created, and what `gc` removes. All of it blocks.
#pragma once

#include <string>
#include <vector>

#include "backend/backend.h"
#include "backend/gcp/api.h"

namespace shakedown::backend::gcp {

// Tools and login.
std::vector<Examination> diagnose_here(Api& api, const TargetSpec& target);
Examination diagnose_project(Api& api, const TargetSpec& target);
// Rejects a job that lacks a permission, or whose machines a zone does not offer. An API that does not answer is no
// reason to; then this returns false.
bool check_project(Api& api, const JobSpec& job);

// Throws a SystemError if a zone could not be swept, after trying the others.
std::vector<std::string> sweep_zones(Api& api, const TargetSpec& target, const Context& context, bool dry_run);

}  // namespace shakedown::backend::gcp
