// A job that is restarted before its first checkpoint starts over, which looks like a second training.
#pragma once

#include "model/measurements.h"

namespace shakedown::evidence {

// Drops each training that stopped short of `steps` and whose losses the next one in its file repeats, if that got
// there.
void drop_false_starts(int64_t steps, Measurements& measured);

}  // namespace shakedown::evidence
