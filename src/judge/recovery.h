// Whether a job recovered from the interruption that its test asked for.
#pragma once

#include <optional>

#include "model/failure.h"
#include "model/measurements.h"

namespace shakedown::judge {

// Nothing if the later attempt went on from a checkpoint of the interrupted one, and its loss did too.
std::optional<Failure> judge_recovery(const Measurements& interrupted, const Measurements& later);

}  // namespace shakedown::judge
