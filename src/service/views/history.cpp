// A metric's history: its runs, its levels with their noise, and the limit that the next run will be held to.
#include "store/history/history.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/history/levels.h"
#include "base/json.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/names.h"
#include "model/series.h"
#include "report/history/series.h"
#include "service/http/message.h"
#include "service/views/parts.h"
#include "service/views/views.h"

namespace shakedown::service::views {
namespace {

constexpr size_t kMostRunsDrawn = 1000;
constexpr size_t kRecentOnMetricPage = 30;

// A job's runs on one accelerator and number of hosts, which are compared with no others.
struct HardwareHistory {
  std::string name;
  std::vector<MetricSeries> metrics;
};

std::string hardware_name(const HistoryEntry& entry) {
  const std::string accelerator = entry.accelerator.value_or("");
  if (!entry.hosts) return accelerator.empty() ? "imported" : accelerator;
  return count_of(*entry.hosts, "host") + (accelerator.empty() ? "" : ", " + accelerator);
}

// The present hardware first, even if it has no metric yet.
std::vector<HardwareHistory> by_hardware(std::vector<HistoryEntry> entries) {
  std::vector<HardwareHistory> all;
  for (; !entries.empty(); entries.pop_back()) {
    std::string name = hardware_name(entries.back());
    // An import that names no hosts counts on any.
    if (std::ranges::count(all, name, &HardwareHistory::name) > 0 || (!entries.back().hosts && !all.empty())) continue;
    std::vector<MetricSeries> metrics = stored_series(entries);
    if (all.empty() || !metrics.empty()) all.push_back({std::move(name), std::move(metrics)});
  }
  return all;
}

bool has_metric(const HardwareHistory& history, const std::string& metric) {
  return metric.empty() ? !history.metrics.empty()
                        : std::ranges::count(history.metrics, metric, &MetricSeries::name) > 0;
}

Json levels_json(const std::vector<app::Level>& levels) {
  Json list = Json::array();
  for (const auto& [first, last, value, reach] : levels) {
    list.push_back({{"first", first},
                    {"last", last},
                    {"value", json_number(value)},
                    {"low", reach ? json_number(value - *reach) : Json()},
                    {"high", reach ? json_number(value + *reach) : Json()}});
  }
  return list;
}

int urgency_of(const MetricSeries& series) {
  if (series.points.back().regressed) return series.name == "step_time" ? 0 : 1;
  if (series.name == "step_time") return 2;
  if (series.name == "time_to_first_step" || series.name == "peak_memory") return 4;
  return series.higher_is_better ? 3 : 5;
}

}  // namespace

Json history_json(store::Store& store, const std::string& job_name, const std::string& metric,
                  const std::string& hardware) {
  const std::vector<HistoryEntry> entries = store::History(store).entries(job_name, kMostRunsDrawn);
  std::vector<HardwareHistory> histories = by_hardware(entries);
  const auto find_with = [&](const std::string& wanted) {
    return std::ranges::find_if(histories, [&](const HardwareHistory& each) {
      return (hardware.empty() || each.name == hardware) && has_metric(each, wanted);
    });
  };
  const auto shown = find_with(metric) != histories.end() ? find_with(metric) : find_with("");
  if (shown == histories.end()) {
    throw http::Refusal(404, fmt::format("{} has no metric in the history{}, which holds the runs of the main branch "
                                         "that passed or regressed",
                                         job_name, hardware.empty() ? "" : " on " + hardware));
  }
  std::vector<MetricSeries>& all = shown->metrics;
  sort_by(all, urgency_of);
  std::vector<std::string> names;
  std::ranges::transform(all, std::back_inserter(names), &MetricSeries::name);

  const auto chosen = std::ranges::find(all, metric.empty() ? names.front() : metric, &MetricSeries::name);
  if (chosen == all.end())
    throw http::Refusal(404, fmt::format("{} has no metric \"{}\"{}", job_name, metric, suggest(metric, names)));
  // A row of the history that lacks this metric is no place on its chart.
  for (size_t index = 0; index < chosen->points.size(); ++index) chosen->points[index].row = index;
  const std::vector<app::Level> levels = app::find_levels(*chosen);

  Json json = report::series_json(*chosen);
  json["metrics"] = names;
  json["better"] = chosen->higher_is_better ? Json(*chosen->higher_is_better ? "higher" : "lower") : Json();
  json["levels"] = levels_json(levels);
  json["hardware"] = shown->name;
  json["present_hardware"] = histories.front().name;
  Json& others = json["all_hardware"] = Json::array();
  for (const HardwareHistory& each : histories) {
    if (has_metric(each, chosen->name)) others.push_back(each.name);
  }
  Json& recent = json["recent"] = Json::array();
  for (const store::PastJob& past : store::Standings(store).recent(canonical_name(job_name), kRecentOnMetricPage))
    recent.push_back(past_json(past));
  json["gate"] = nullptr;
  const auto latest =
      std::find_if(entries.rbegin(), entries.rend(), [](const auto& entry) { return entry.job.has_value(); });
  if (latest != entries.rend() && shown == histories.begin()) {
    JobRecord next = store.load_job(*latest->job);
    next.spec.name = latest->name;  // which follows a rename
    if (const auto it = app::next_limit(store, std::move(next), chosen->name))
      json["gate"] = {{"baseline", json_number(it->baseline)}, {"limit", json_number(it->limit)}, {"runs", it->runs}};
  }
  return json;
}

}  // namespace shakedown::service::views
