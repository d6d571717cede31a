// A test's `expect_files`: what must be in the job's shared folder once it has ended.
#pragma once

#include <optional>

#include "backend/backend.h"

namespace shakedown::engine {

// Blocks. It looks at the folder or the bucket itself, since checkpoints are not collected.
std::optional<Failure> check_expected_files(const backend::Launch& launch);

}  // namespace shakedown::engine
