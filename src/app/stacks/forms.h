// The forms that a suite's stacks take: one for each definition and kind of target.
#pragma once

#include <string>
#include <vector>

#include "suite/plan.h"

namespace shakedown::app {

// One job for each, in the suite's order; a stack that no test uses gets a local one. `names` empty means all but
// `system`. Throws an InputError for a name that the suite does not have.
std::vector<JobSpec> stack_forms(const suite::Plan& plan, const std::vector<std::string>& names);

}  // namespace shakedown::app
