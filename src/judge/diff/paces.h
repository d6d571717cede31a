// Which part a metric has in comparing the speed of two sides.
#pragma once

#include "model/measurements.h"

namespace shakedown::judge {

struct Pace {
  enum class Role {
    none,
    shown,   // start-up time and memory, which dumping HLO disturbs
    step,    // the time or the rate of a training step
    result,  // a result row, or another time, rate or metric with a direction
  };

  Role role = Role::none;
  Better better = Better::unknown;
  bool is_declared = false;  // its direction is Shakedown's or the suite's word, and no guess from its name

  bool counts() const { return role == Role::step || role == Role::result; }
};

Pace pace_of(const Metric& metric);

}  // namespace shakedown::judge
