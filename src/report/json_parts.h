// FORWARD (reports): the whole file
#pragma once

#include "base/json_parts.h"

namespace shakedown::report {
using shakedown::or_null;
using shakedown::roomy_object;
}  // namespace shakedown::report
