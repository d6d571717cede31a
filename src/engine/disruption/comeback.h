// Which roles answer for a job's recovery from an interruption, and how they came back.
#pragma once

#include "engine/disruption/lives.h"
#include "judge/recovery.h"

namespace shakedown::engine {

// `next` is the index of the life that follows the interruption. Gives the first comeback that went wrong, or else the
// one that speaks for the job. Blocks.
judge::Comeback comeback_from(const backend::Launch& launch, const Interruption& interruption, const Lives& lives,
                              size_t next);

}  // namespace shakedown::engine
