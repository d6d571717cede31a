// Frees the disk that finished runs and unused stacks take. Verdicts and metrics stay in the store.
#pragma once

#include <vector>

#include "app/session.h"
#include "model/requests.h"

namespace shakedown::app {

// Spares unfinished runs, and the output of earlier jobs that they need. `targets` are the suite's.
Garbage collect_garbage(Session& session, const Retention& retention, std::vector<TargetSpec> targets);

}  // namespace shakedown::app
