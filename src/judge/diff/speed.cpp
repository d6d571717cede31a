// Compares the rates, times and memory of two sides, with their runs as the samples.
#include <algorithm>
#include <cmath>
#include <set>

#include "judge/diff/interval.h"
#include "judge/diff/training.h"
#include "judge/history/robust.h"
#include "model/metric_kinds.h"

namespace shakedown::judge {
namespace {

constexpr double kLeastSpeedChange = 0.02;

std::vector<double> logarithms_of(const std::vector<RunMetrics>& runs, std::string_view name) {
  std::vector<double> values;
  for (const RunMetrics& run : runs) {
    const auto found = std::ranges::find(run, name, &Metric::name);
    if (found != run.end() && std::isfinite(found->value) && found->value > 0) values.push_back(std::log(found->value));
  }
  return values;
}

std::optional<SpeedChange> speed_change(const SideRuns& runs, const std::string& name, bool higher_is_better) {
  const std::vector<double> before = logarithms_of(runs[0], name);
  const std::vector<double> after = logarithms_of(runs[1], name);
  if (before.empty() || after.empty()) return std::nullopt;
  const double shift = robust::mean(after) - robust::mean(before);
  SpeedChange change{name,
                     {std::exp(robust::mean(before)), std::exp(robust::mean(after))},
                     {before.size(), after.size()},
                     std::expm1(shift)};
  // The steps of one run share its machines and its moment, so only runs show how much a rerun differs.
  if (std::min(before.size(), after.size()) < kLeastRunsForSpeed) return change;
  const double margin = welch_margin(before, after, 0.99);
  change.interval = {std::expm1(shift - margin), std::expm1(shift + margin)};
  const bool is_clear = std::abs(shift) > margin && std::abs(change.change) >= kLeastSpeedChange;
  using enum SpeedChange::Finding;
  change.finding = !is_clear ? no_change : (shift > 0) == higher_is_better ? better : worse;
  return change;
}

}  // namespace

std::vector<SpeedChange> compare_speed(const SideRuns& runs) {
  std::set<std::string> names;
  for (const RunMetrics& run : runs[0]) {
    for (const Metric& metric : run) names.insert(metric.name);
  }
  std::vector<SpeedChange> changes;
  for (const JudgedMetric& metric : kJudgedMetrics) {
    for (const std::string& name : names) {
      if (metric.speed == JudgedMetric::Speed::none || metric_kind(name) != metric.kind) continue;
      if (auto change = speed_change(runs, name, metric.higher_is_better)) changes.push_back(std::move(*change));
    }
  }
  return changes;
}

}  // namespace shakedown::judge
