// Resilience tests: one attempt of the job is interrupted on purpose, and a later one must recover.
#pragma once

#include <optional>

#include "backend/backend.h"

namespace shakedown::engine {

// The attempt, up to `last`, that was interrupted, if any.
std::optional<int> interrupted_attempt(const fs::path& job_folder, int last);
// Notes in its folder that this attempt is the one, and returns its failure.
Failure record_interruption(const backend::Launch& launch, int64_t steps);
// The attempt's failure once the test's `interrupt` is taken into account. Blocks.
std::optional<Failure> judge_interruption(const backend::Launch& launch, std::optional<Failure> failure);

}  // namespace shakedown::engine
