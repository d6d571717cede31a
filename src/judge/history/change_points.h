// Finds where a series of runs changed level. docs/statistics.md gives the method.
#pragma once

#include <span>
#include <vector>

#include "model/series.h"

namespace shakedown::judge {

// Non-finite values are gaps: they are passed over, and still count in `index`.
std::vector<ChangePoint> find_change_points(std::span<const double> values);

// Makes one change, with `until` set, of each row of `steps` that a slope explains as well as they do.
std::vector<ChangePoint> join_drifts(std::span<const double> values, std::span<const ChangePoint> steps);
// Both of those, for a series.
void find_changes(MetricSeries& series);

}  // namespace shakedown::judge
