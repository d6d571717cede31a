// Checks that a suite's targets can take its jobs, without running any.
#pragma once

#include "app/session.h"
#include "report/upkeep.h"
#include "suite/plan.h"

namespace shakedown::app {

// No names means all that the jobs run on.
std::vector<report::Examined> examine_targets(Session& session, const suite::Plan& plan,
                                              const std::vector<std::string>& wanted);

}  // namespace shakedown::app
