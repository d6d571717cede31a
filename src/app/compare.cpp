#include "app/compare.h"

#include <cmath>

#include "base/error.h"
#include "engine/against/sides.h"

namespace shakedown::app {

void check_comparison_options(const ComparisonOptions& options) {
  if (const double share = options.array_tolerance.value_or(0); std::isnan(share) || share < 0 || share >= 1)
    reject("--array-tolerance is a share of a number, such as 1e-3, not {}", share);
  if (!options.tolerance || (options.tolerance >= 0 && options.tolerance < 1)) return;
  reject("--tolerance is a share of the loss, such as 1e-4, not {}", *options.tolerance);
}

Comparison compare(const std::array<Side, 2>& sides, const ComparisonOptions& options, const MetricReading& reading) {
  check_comparison_options(options);
  if (reading.warmup < 0) reject("--warmup is a number of steps, so it cannot be {}", reading.warmup);
  evidence::MetricOptions metrics{.warmup = reading.warmup};
  if (reading.loss_pattern) {
    if (const auto problem = evidence::pattern_problem(*reading.loss_pattern)) reject("--loss-pattern {}", *problem);
    metrics.rules["loss"].pattern = *reading.loss_pattern;
  }
  const auto read = [](const Side& side) {
    return side.jobs.empty() ? engine::side_at(side.name) : engine::side_of_jobs(side.name, side.jobs);
  };
  return engine::compare({read(sides[0]), read(sides[1])}, options, metrics);
}

}  // namespace shakedown::app
