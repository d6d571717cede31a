#include "report/history/stored.h"

#include "judge/history/regression.h"

namespace shakedown::report {

std::optional<bool> direction_of(std::string_view metric) {
  const auto rule = judge::regression_rule(metric);
  return rule ? std::optional(rule->higher_is_better) : std::nullopt;
}

std::vector<SeriesView> stored_series(const std::vector<HistoryEntry>& entries) {
  if (entries.empty()) return {};
  const HistoryEntry& latest = entries.back();
  std::map<std::string, SeriesView> by_metric;
  size_t row = 0;
  for (const HistoryEntry& entry : entries) {
    const bool same_hardware = (!entry.accelerator || !latest.accelerator || entry.accelerator == latest.accelerator) &&
                               (!entry.hosts || !latest.hosts || entry.hosts == latest.hosts);
    if (!same_hardware || (entry.verdict != Verdict::passed && entry.verdict != Verdict::regressed)) continue;
    for (const HistoryValue& value : entry.values) {
      SeriesView& series =
          by_metric.try_emplace(value.metric, SeriesView{latest.name, value.metric, direction_of(value.metric)})
              .first->second;
      if (value.better != Better::unknown) series.higher_is_better = value.better == Better::higher;
      series.points.push_back({value.value, row, entry.time, entry.commit, entry.job,
                               value.regressed && entry.accepted.empty(), value.regressed ? entry.accepted : ""});
    }
    ++row;
  }
  std::vector<SeriesView> all;
  all.reserve(by_metric.size());
  for (auto& [metric, series] : by_metric) all.push_back(std::move(series));
  return all;
}

}  // namespace shakedown::report
