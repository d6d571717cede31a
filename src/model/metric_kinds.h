// The canonical metrics that have a good direction, and so can be judged with no word from the suite.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

namespace shakedown {

// Where "[task=mmlu]" starts in a result row's name; the size for any other name, such as "time [ms]".
constexpr size_t row_start(std::string_view name) {
  const size_t open = name.substr(0, name.find('=')).rfind('[');
  return name.ends_with(']') && name.find('=') != name.npos && open != name.npos ? open : name.size();
}
constexpr bool is_row(std::string_view name) { return row_start(name) < name.size(); }

// "loss" for a second training's "loss#2", and for a result row's "loss[model=a]".
constexpr std::string_view metric_kind(std::string_view name) {
  return name.substr(0, std::min(name.find('#'), row_start(name)));
}

struct JudgedMetric {
  // Its part in comparing the speed of two sides. Only the pace of the steps themselves decides the verdict.
  enum class Speed { none, shown, pace };

  std::string_view kind;
  bool higher_is_better = false;
  Speed speed = Speed::none;
  double least_change = 0;   // that can be a regression, in the metric's unit
  bool exact = false;        // the compiler gives it, so it has no noise and needs no repeats
  bool of_timeline = false;  // from the times of a log's lines; a workload's own metric may have the name too
};

inline constexpr auto kJudgedMetrics = std::to_array<JudgedMetric>({
    {"loss", false},
    {"step_time", false, JudgedMetric::Speed::pace},
    {"tflops_per_device", true, JudgedMetric::Speed::pace},
    {"tokens_per_second", true, JudgedMetric::Speed::pace},
    {"tokens_per_second_per_device", true, JudgedMetric::Speed::pace},
    {"time_to_first_step", false, JudgedMetric::Speed::shown, 1},
    {"peak_memory", false, JudgedMetric::Speed::shown, 50e6},
    {"bus_bandwidth", true},
    {.kind = "device_memory", .exact = true},
    {.kind = "flops_per_step", .exact = true},
    {.kind = "collective_bytes", .exact = true},
    {"exposed_collective_time", false, JudgedMetric::Speed::none, 1e-3},
    {"mfu", true},
    {"compile_time", false, JudgedMetric::Speed::none, 10},
    {"output_tokens_per_second", true},
    {"time_to_first_token", false},
    {.kind = "goodput", .higher_is_better = true, .least_change = 0.05, .of_timeline = true},
    {.kind = "time_to_recover", .least_change = 10, .of_timeline = true},
    {.kind = "checkpoint_save_time", .least_change = 1, .of_timeline = true},
    {.kind = "checkpoint_restore_time", .least_change = 2, .of_timeline = true},
});

// Null for any other metric, such as a learning rate.
constexpr const JudgedMetric* judged_metric(std::string_view name) {
  for (const JudgedMetric& metric : kJudgedMetrics) {
    if (metric.kind == metric_kind(name)) return &metric;
  }
  return nullptr;
}

constexpr bool is_timeline_metric(std::string_view name) {
  const JudgedMetric* metric = judged_metric(name);
  return metric != nullptr && metric->of_timeline;
}

// Where no log gives them.
constexpr bool is_profile_metric(std::string_view name) { return name == "exposed_collective_time" || name == "mfu"; }

// Whether higher is better.
constexpr std::optional<bool> direction_of(std::string_view name) {
  const JudgedMetric* metric = judged_metric(name);
  return metric != nullptr ? std::optional(metric->higher_is_better) : std::nullopt;
}

}  // namespace shakedown
