#include "app/history/levels.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/history/baselines.h"
#include "judge/history/change_points.h"
#include "judge/history/regression.h"
#include "judge/history/robust.h"

namespace shakedown::app {

std::vector<Level> find_levels(MetricSeries& series) {
  constexpr double kBandDeviations = 2;
  judge::find_changes(series);
  std::vector<Level> levels;
  std::vector<std::vector<double>> finite;  // each level's values
  for (size_t change = 0, first = 0; change <= series.steps.size(); ++change) {
    const size_t end = change < series.steps.size() ? series.steps[change].index : series.points.size();
    std::vector<double> values;
    for (size_t index = first; index < end; ++index) {
      if (std::isfinite(series.points[index].value)) values.push_back(series.points[index].value);
    }
    if (!values.empty()) levels.push_back({first, end - 1, judge::robust::median(finite.emplace_back(values))});
    first = end;
  }
  // One noise for all levels, since a short level says little of its own. As in the regression check, it is a share of
  // the level where the series is positive.
  const bool relative = std::ranges::all_of(levels, [](const Level& level) { return level.value > 0; });
  const auto unit = [&](const Level& level) { return relative ? level.value : 1; };
  std::vector<double> deviations;
  for (size_t index = 0; index < levels.size(); ++index) {
    for (const double value : finite[index]) deviations.push_back((value - levels[index].value) / unit(levels[index]));
  }
  if (deviations.size() < judge::kEnoughRuns) return levels;
  const double noise = judge::robust::scale(deviations);
  for (Level& level : levels) level.reach = kBandDeviations * noise * unit(level);
  return levels;
}

std::optional<NextLimit> next_limit(store::Store& store, JobRecord latest, const std::string& metric) {
  const auto rule = engine::regression_rule_of(latest.spec, metric);
  if (!rule) return std::nullopt;
  latest.id = 0;  // so that it counts as past
  MetricPast past = store::History(store).past_of(latest, metric);
  if (past.values.empty()) return std::nullopt;
  past.open_regression.reset();
  const judge::RegressionFinding finding = judge::judge_metric(*rule, past, std::array{past.values.back()}, 0);
  if (finding.state == judge::MetricState::unjudged) return std::nullopt;
  const double room = std::max(rule->least_change, std::abs(finding.baseline) * finding.tolerance);
  return NextLimit{finding.baseline, finding.baseline + (rule->higher_is_better ? -room : room), finding.runs};
}

}  // namespace shakedown::app
