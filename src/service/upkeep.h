// The server's `gc`: what the command removes, and the checkouts that no run's files refer to any more.
#pragma once

#include "app/gc.h"
#include "service/repository.h"

namespace shakedown::service {

// Blocks, and logs what it did or why it failed. `targets` are the suite's.
void clean_up(engine::Services& services, const engine::Retention& retention, std::vector<TargetSpec> targets,
              Repository& repository);

}  // namespace shakedown::service
