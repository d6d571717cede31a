// Sets the losses of all hosts of one side against those of the other, step by step.
#pragma once

#include "judge/diff/training.h"

namespace shakedown::judge {

// 0 for equal values, NaNs included.
double relative_gap(double before, double after);

// Of ranks that share a log without prefixes, the metric has whichever printed last. This gives each such step the
// worst.
Curve in_any_order(Curve curve, const std::vector<evidence::HostLoss>& losses);

// For one training: at each step that both sides have, the pair of losses that is furthest apart.
struct HostCurves {
  std::array<Curve, 2> curves;
  std::vector<std::string> hosts;  // that gave each point of after
  std::string lack;                // what a side lacks that the other has: a host's last steps, or a loss at most steps
};

// Each step's losses are paired by size, and those of a host or a rank that has one name on both sides by that too.
std::vector<HostCurves> widest_host_curves(const HostLosses& sides);

}  // namespace shakedown::judge
