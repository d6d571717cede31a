// Checks that a suite's targets can take its jobs, without running any of them.
#pragma once

#include <functional>

#include "app/session.h"
#include "report/upkeep.h"
#include "suite/plan.h"

namespace shakedown::app {

// No names means all that the jobs run on. With `drive`, which takes a run to its end, each target that has no problem
// also runs a probe.
std::vector<report::Examined> examine_targets(Session& session, const suite::Plan& plan,
                                              const std::vector<std::string>& wanted,
                                              const std::function<void(OpenRun&)>& drive);

}  // namespace shakedown::app
