// Finds the hosts whose steps take longer than their peers'.
#pragma once

#include "evidence/metrics/tracks.h"

namespace shakedown::evidence {

// Slowest first, with warnings of the first few.
void add_slow_hosts(const Tracks& tracks, int warmup, Measurements& result);

}  // namespace shakedown::evidence
