// What a test's interruptions make of an attempt that has ended.
#pragma once

#include <optional>

#include "engine/disruption/watch.h"
#include "judge/triage/triage.h"

namespace shakedown::engine {

// A process that is stopped in place may leave half a line or record, which is no doubt. Blocks.
void excuse_cut_files(const backend::Launch& launch, const Signs& signs, Doubts& doubts);

// The attempt's failure, given the one that its own evidence shows: a planned ending, an interruption that never
// landed, or a recovery that went wrong. Completes the job's `interruptions`. Blocks.
std::optional<Failure> judge_interruptions(const backend::Launch& launch, const Signs& signs,
                                           const judge::Circumstances& circumstances, Interruptions& interruptions,
                                           std::optional<Failure> failure);

}  // namespace shakedown::engine
