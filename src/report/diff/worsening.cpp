#include "report/diff/worsening.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/metric_kinds.h"

namespace shakedown::report::diff {

bool looks_worse(std::string_view metric, Better better, const std::array<double, 2>& values) {
  constexpr double kLeastShare = 0.02;
  const JudgedMetric* known = judged_metric(metric);
  if (better == Better::unknown || (metric_kind(metric) == "loss" && !is_row(metric)) ||
      (known != nullptr && known->speed == JudgedMetric::Speed::shown))
    return false;
  const auto [before, after] = values;
  const double worsening = better == Better::higher ? before - after : after - before;
  const double least = std::max(kLeastShare * std::abs(before), known != nullptr ? known->least_change : 0);
  return std::isfinite(before) && (std::isnan(after) || (worsening > 0 && worsening >= least));
}

std::string shift_between(const std::array<double, 2>& values) {
  const double shift = 100 * (values[1] - values[0]) / std::abs(values[0]);
  return std::isfinite(shift) ? fmt::format("{:+.1f}%", shift) : "";
}

}  // namespace shakedown::report::diff
