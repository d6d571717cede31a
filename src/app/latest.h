// Chooses jobs of the served suite, to run them by hand at its newest commit.
#pragma once

#include <string>
#include <vector>

#include "app/rerun.h"
#include "app/served.h"

namespace shakedown::app {

// With what they need. It leaves out a name that the suite no longer has, and a job that is running at this commit
// already; if that leaves none, it rejects them.
RunPreview preview_latest(store::Store& store, const SuiteInForce& suite, const std::vector<std::string>& names);

}  // namespace shakedown::app
