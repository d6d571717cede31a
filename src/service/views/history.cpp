// A metric's history: its runs, its levels with their noise, and the limit that the next run will be held to.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "base/sort.h"
#include "base/text.h"
#include "engine/history/baselines.h"
#include "judge/history/robust.h"
#include "report/history/stored.h"
#include "service/http/message.h"
#include "service/views/parts.h"
#include "service/views/views.h"

namespace shakedown::service::views {
namespace {

constexpr size_t kMostRunsDrawn = 1000;
constexpr double kBandDeviations = 2;

struct Level {
  size_t first = 0;
  size_t end = 0;
  std::vector<double> values;  // the finite ones
  double centre = 0;
};

std::vector<Level> levels_in(const report::SeriesView& series) {
  std::vector<Level> levels;
  for (size_t change = 0, first = 0; change <= series.steps.size(); ++change) {
    Level level{first, change < series.steps.size() ? series.steps[change].index : series.points.size()};
    for (; first < level.end; ++first) {
      if (std::isfinite(series.points[first].value)) level.values.push_back(series.points[first].value);
    }
    level.centre = judge::robust::median(level.values);
    if (!level.values.empty()) levels.push_back(std::move(level));
  }
  return levels;
}

// One noise for all levels, since a short level says little of its own. As in the gate, it is a share of the level
// where the series is positive.
Json levels_json(const report::SeriesView& series) {
  const std::vector<Level> levels = levels_in(series);
  const bool relative = std::ranges::all_of(levels, [](const Level& level) { return level.centre > 0; });
  const auto unit = [&](const Level& level) { return relative ? level.centre : 1; };
  std::vector<double> deviations;
  for (const Level& level : levels) {
    for (const double value : level.values) deviations.push_back((value - level.centre) / unit(level));
  }
  const double noise = judge::robust::scale(deviations);
  const bool known = deviations.size() >= judge::kEnoughRuns;
  Json list = Json::array();
  for (const Level& level : levels) {
    const double reach = kBandDeviations * noise * unit(level);
    list.push_back({{"first", level.first},
                    {"last", level.end - 1},
                    {"value", json_number(level.centre)},
                    {"low", known ? json_number(level.centre - reach) : Json()},
                    {"high", known ? json_number(level.centre + reach) : Json()}});
  }
  return list;
}

Json gate_json(store::History& history, JobRecord next, const std::string& metric) {
  const auto rule = engine::regression_rule_of(next.spec, metric);
  if (!rule) return nullptr;
  next.id = 0;  // so that the latest job counts as past
  MetricPast past = history.past_of(next, metric);
  if (past.values.empty()) return nullptr;
  past.open_regression.reset();
  const judge::RegressionFinding finding = judge::judge_metric(*rule, past, std::array{past.values.back()}, 0);
  if (finding.state == judge::MetricState::unjudged) return nullptr;
  const double room = std::max(rule->least_change, std::abs(finding.baseline) * finding.tolerance);
  return {{"baseline", json_number(finding.baseline)},
          {"limit", json_number(finding.baseline + (rule->higher_is_better ? -room : room))},
          {"runs", finding.runs}};
}

int urgency_of(const report::SeriesView& series) {
  if (series.points.back().regressed) return series.name == "step_time" ? 0 : 1;
  if (series.name == "step_time") return 2;
  if (series.name == "time_to_first_step" || series.name == "peak_memory") return 4;
  return series.higher_is_better ? 3 : 5;
}

}  // namespace

Json history_json(store::Store& store, const std::string& job_name, const std::string& metric) {
  store::History history(store.database());
  const std::vector<HistoryEntry> entries = history.entries(job_name, kMostRunsDrawn);
  std::vector<report::SeriesView> all = report::stored_series(entries);
  if (all.empty()) {
    throw http::Refusal(404, fmt::format("{} has no metric in the history, which holds the runs of the main branch "
                                         "that passed or regressed",
                                         job_name));
  }
  sort_by(all, urgency_of);
  std::vector<std::string> names;
  std::ranges::transform(all, std::back_inserter(names), &report::SeriesView::name);

  const auto chosen = std::ranges::find(all, metric.empty() ? names.front() : metric, &report::SeriesView::name);
  if (chosen == all.end())
    throw http::Refusal(404, fmt::format("{} has no metric \"{}\"{}", job_name, metric, suggest(metric, names)));
  // A row of the history that lacks this metric is no place on its chart.
  for (size_t index = 0; index < chosen->points.size(); ++index) chosen->points[index].row = index;
  chosen->find_changes();

  Json json = report::series_json(*chosen);
  json["metrics"] = names;
  json["better"] = chosen->higher_is_better ? Json(*chosen->higher_is_better ? "higher" : "lower") : Json();
  json["levels"] = levels_json(*chosen);
  json["gate"] = nullptr;
  const auto latest =
      std::find_if(entries.rbegin(), entries.rend(), [](const auto& entry) { return entry.job.has_value(); });
  if (latest != entries.rend()) {
    JobRecord next = store.load_job(*latest->job);
    next.spec.name = latest->name;  // which follows a rename
    json["gate"] = gate_json(history, std::move(next), chosen->name);
  }
  return json;
}

}  // namespace shakedown::service::views
