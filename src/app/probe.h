// `doctor --probe`: one tiny real job on each target, and what it shows.
#pragma once

#include <vector>

#include "app/session.h"
#include "report/upkeep.h"
#include "suite/plan.h"

namespace shakedown::app {

// Each probe has the stack, the variables and the hardware of one of the plan's jobs on its target.
OpenRun start_probes(Session& session, const suite::Plan& plan, const std::vector<TargetSpec>& targets);
// Of a job of that run, once it has ended.
std::vector<report::Examined> read_probe(Session& session, const JobRecord& job);

}  // namespace shakedown::app
