#include "model/series.h"

#include <algorithm>
#include <map>

#include "model/green.h"
#include "model/metric_kinds.h"

namespace shakedown {

std::vector<double> MetricSeries::values() const {
  std::vector<double> all(points.size());
  std::ranges::transform(points, all.begin(), &SeriesPoint::value);
  return all;
}

std::vector<MetricSeries> stored_series(const std::vector<HistoryEntry>& entries) {
  if (entries.empty()) return {};
  const HistoryEntry& latest = entries.back();
  std::map<std::string, MetricSeries> by_metric;
  size_t row = 0;
  for (const HistoryEntry& entry : entries) {
    const bool same_hardware = (!entry.accelerator || !latest.accelerator || entry.accelerator == latest.accelerator) &&
                               (!entry.hosts || !latest.hosts || entry.hosts == latest.hosts);
    if (!same_hardware || !ran_well(entry.verdict)) continue;
    for (const HistoryValue& value : entry.values) {
      MetricSeries& series =
          by_metric.try_emplace(value.metric, MetricSeries{latest.name, value.metric, direction_of(value.metric)})
              .first->second;
      if (value.better != Better::unknown) series.higher_is_better = value.better == Better::higher;
      const std::string& accepted = value.accepted.empty() && value.regressed ? entry.accepted : value.accepted;
      series.points.push_back(
          {value.value, row, entry.time, entry.commit, entry.job, value.regressed && accepted.empty(), accepted});
    }
    ++row;
  }
  std::vector<MetricSeries> all;
  all.reserve(by_metric.size());
  for (auto& [metric, series] : by_metric) all.push_back(std::move(series));
  return all;
}

}  // namespace shakedown
