// Builds and checks stacks, and writes their lock files.
#pragma once

#include "app/plans.h"
#include "report/stack_build.h"

namespace shakedown::app {

// No names means all. With `update` they are resolved again.
std::vector<report::BuiltStack> build_stacks(const Selection& selection, const std::vector<std::string>& names,
                                             bool update, const Caller& caller);

}  // namespace shakedown::app
