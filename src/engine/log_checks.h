// A test's `expect_log`, held against the logs of the job's attempts.
#pragma once

#include <optional>

#include "backend/backend.h"
#include "model/doubt.h"

namespace shakedown::engine {

// For an attempt that has otherwise passed. Adds what it could not read to `doubts`. Blocks.
std::optional<Failure> check_logs(const backend::Launch& launch, Doubts& doubts);

// Whether a line that `expect_log` asks for came after this interruption. Blocks.
bool has_an_expected_line_after(const backend::Launch& launch, const Interruption& interruption);

}  // namespace shakedown::engine
