// What a job logged from each of its starts to the next, whether in a new attempt or in place.
#pragma once

#include <vector>

#include "engine/disruption/watch.h"
#include "model/measurements.h"

namespace shakedown::engine {

struct Lives {
  std::vector<std::vector<Measurements>> of_roles;  // each role's lives; a job without roles is one role
  std::vector<size_t> after;  // for each interruption that landed, in order: the index of the life that follows it
};

// Of one that has ended. Blocks.
Signs signs_of_attempt(const backend::Launch& launch, const fs::path& folder);
// Of all attempts up to this one. Blocks.
Lives read_lives(const backend::Launch& launch, const Interruptions& interruptions);

}  // namespace shakedown::engine
