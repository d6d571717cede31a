// Metrics that look worse where the runs are too few to say, so that no page shows them under green badges alone.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "model/measurements.h"

namespace shakedown::report::diff {

// By 2% or more. Never the loss, whose curves are compared, nor what Shakedown only measures on the side.
bool looks_worse(std::string_view metric, Better better, const std::array<double, 2>& values);
// "-10.0%"; empty if before is 0, or either is not finite.
std::string shift_between(const std::array<double, 2>& values);

}  // namespace shakedown::report::diff
