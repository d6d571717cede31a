#include "evidence/metrics/merged_metric.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "evidence/metrics/aggregate.h"

namespace shakedown::evidence {
namespace {

// The suite's entry for "step_time#2", or else for "step_time".
MetricRule rule_for(const MetricOptions& options, const std::string& name, const std::string& base) {
  MetricRule rule;
  for (const std::string* key : {&base, &name}) {
    const auto found = options.rules.find(*key);
    if (found == options.rules.end()) continue;
    if (found->second.better != Better::unknown) rule.better = found->second.better;
    if (found->second.aggregate != Aggregate::unknown) rule.aggregate = found->second.aggregate;
  }
  return rule;
}

std::span<const Point> after_warmup(const MergedMetric& merged, int warmup, std::vector<std::string>& warnings) {
  const std::span<const Point> points = merged.metric.points;
  if (!merged.warmup_start) return points;
  const auto start = std::ranges::lower_bound(points, *merged.warmup_start + warmup, {}, &Point::step);
  if (start != points.end()) return {start, points.end()};
  // A line that a job prints once or twice is a result, not a step.
  if (merged.counted) return points;
  if (is_per_step(merged.metric.name.substr(0, merged.metric.name.find('#')))) {
    warnings.push_back(fmt::format("{} has no point after the warm-up of {}; its value is its last point",
                                   merged.metric.name, count_of(warmup, "step")));
  }
  return points.last(1);
}

}  // namespace

Metric with_value(MergedMetric merged, const std::string& base, const MetricOptions& options,
                  std::vector<std::string>& warnings) {
  Metric& metric = merged.metric;
  const MetricRule rule = rule_for(options, metric.name, base);
  metric.better = rule.better == Better::unknown ? better_for(base) : rule.better;
  metric.count = static_cast<int64_t>(metric.points.size()) + merged.left_out;
  if (merged.summary && rule.aggregate == Aggregate::unknown) {
    metric.aggregate = Aggregate::summary;
    metric.value = *merged.summary;
    metric.source = merged.summary_source;
    return std::move(metric);
  }
  const bool level = is_level(base) || base == "peak_memory";
  metric.aggregate = rule.aggregate != Aggregate::unknown ? rule.aggregate
                     : base == "peak_memory"              ? Aggregate::max
                     : level                              ? Aggregate::last
                                                          : Aggregate::median;
  const bool whole = level || metric.aggregate == Aggregate::last;
  metric.value =
      aggregate_points(metric.aggregate, whole ? metric.points : after_warmup(merged, options.warmup, warnings));
  return std::move(metric);
}

}  // namespace shakedown::evidence
