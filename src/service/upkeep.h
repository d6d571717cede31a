// The server's `gc`: what the command removes, and the checkouts that no run's files refer to any more.
#pragma once

#include "app/served.h"
#include "service/repository.h"

namespace shakedown::service {

// Blocks, and logs what it did or why it failed. `suite` is null if none is in force.
void clean_up(app::Session& session, const Retention& retention, const app::SuiteInForce* suite,
              Repository& repository);

}  // namespace shakedown::service
