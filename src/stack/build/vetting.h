// Checks a built stack before any job is launched on it: the static check, then the stack's `imports`.
#pragma once

#include "stack/build/recipe.h"
#include "stack/check/check.h"
#include "stack/image/images.h"

namespace shakedown::stack {

// Fails the build on a definite problem, and warns of doubtful ones. A stack that passed is not checked again until it,
// its settings or the machine's libraries change. `images` is null, or else `folder` is empty.
void vet_stack(Builder& builder, const JobSpec& job, const Recipe& recipe, const Lock& lock, const fs::path& folder,
               Images* images);

// Those of the job's variables that decide where libraries and modules are found.
std::map<std::string, std::string> search_variables(const JobSpec& job);

}  // namespace shakedown::stack
