// Which jobs decide on each stack's tags, and whether a run has them all.
#pragma once

#include <vector>

#include "model/requests.h"
#include "suite/plan.h"

namespace shakedown::app {

// Rejects a `publish` that no run of the suite could satisfy.
void check_publish_rules(const suite::Plan& plan, Time now);

// One for each stack with tags that a selected job uses; none unless the run is to publish or is a schedule's. One that
// cannot come about is held from the start, or with --publish, rejected.
std::vector<Publication> plan_publications(const suite::Plan& plan, const NewRun& run, Time now);

}  // namespace shakedown::app
