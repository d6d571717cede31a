// Sets a job's test cases against the same job's earlier runs on the main branch.
#pragma once

#include "store/store.h"

namespace shakedown::engine {

// Marks those that are newly failing, and those that are flaky: they have both passed and failed on one commit with
// the same packages, variables and command, or have changed sides three times in ten runs. A rerun has the past that
// the run had which it repeats.
void compare_test_cases(store::Store& store, JobRecord& job);

}  // namespace shakedown::engine
