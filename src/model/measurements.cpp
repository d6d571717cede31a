#include "model/measurements.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"
#include "model/metric_kinds.h"
#include "model/names.h"

namespace shakedown {

bool is_too_good(std::string_view metric, Better better, double value) {
  if (better == Better::unknown) return false;
  if (std::isinf(value)) return (value > 0) == (better == Better::higher);
  // Shakedown takes this time itself, to within a few milliseconds.
  const std::string kind = lower(metric_kind(metric));
  if (better == Better::higher || value > 0 || std::isnan(value) || kind == "time_to_first_step") return false;
  // A log-likelihood may be below zero, and so may a difference of times.
  if (value < 0) return kind == "step_time";
  return kind.ends_with("_ms") || kind.ends_with("_s") ||
         std::ranges::any_of(std::array{"loss", "time", "latency", "second", "duration"},
                             [&](const char* word) { return contains(kind, word) && !contains(kind, "timeout"); });
}

std::vector<std::pair<std::string, Expectation>> bounds_on(const std::string& metric,
                                                           const std::map<std::string, Expectation>& expect,
                                                           const std::map<std::string, MetricRule>& rules) {
  const auto rule = rules.find("bus_bandwidth");
  const bool sizes_are_one = rule != rules.end() && rule->second.aggregate != Aggregate::unknown &&
                             metric_kind(metric) == rule->first && contains(metric, "[size=");
  std::vector<std::pair<std::string, Expectation>> bounds;
  for (const auto& entry : expect) {
    if (covers_metric(entry.first, metric) && (!sizes_are_one || is_row(entry.first))) bounds.emplace_back(entry);
  }
  return bounds;
}

}  // namespace shakedown
