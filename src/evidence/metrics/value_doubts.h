// Doubts about a metric's value: it holds its bounds only by how it was made, or is too good to be a measurement.
#pragma once

#include <span>

#include "evidence/metrics/collector.h"

namespace shakedown::evidence {

// What the logs, the files or TensorBoard say of a metric by themselves.
struct SourceValue {
  Citation last_row;
  std::optional<int64_t> last_step;  // none where lines are counted
  double last = 0;
  double median = 0;
};

// `each_bound` are the points that should each hold the metric's bounds.
void doubt_value(const Metric& metric, std::span<const Point> each_bound, std::span<const SourceValue> sources,
                 const MetricOptions& options, Doubts& doubts);

}  // namespace shakedown::evidence
