// A job that is preempted after its last step leaves its next attempt nothing to do.
#pragma once

#include "backend/backend.h"
#include "model/measurements.h"

namespace shakedown::engine {

// If this attempt logged no step, and the last one that did got through all `steps`, adds that one's logs and output to
// what is judged. Blocks.
void add_finished_attempt(const backend::Launch& launch, Measurements& measured);

}  // namespace shakedown::engine
