// Takes the difference between machines out of a metric's values, so that like is compared with like.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/history.h"

namespace shakedown::judge {

// By what factor each run's machines change its value: 1 for the commonest, and wherever the past does not clearly show
// another. `places` has those of `past`, oldest first, and then those of any other runs.
std::vector<double> machine_factors(std::span<const double> past, std::span<const RunPlace> places);

}  // namespace shakedown::judge
