#include "judge/diff/paces.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <string>

#include "base/text.h"
#include "model/metric_kinds.h"

namespace shakedown::judge {
namespace {

Better direction_by_name(std::string_view kind) {
  std::string words = '_' + lower(replace_all(kind, "/s", "_per_s")) + '_';
  std::ranges::replace_if(words, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  const auto has_one_of = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return contains(words, part); });
  };
  if (has_one_of({"timestamp", "timeout", "_eta_", "remaining"})) return Better::unknown;
  if (has_one_of({"_per_s_", "_per_sec", "throughput", "bandwidth", "busbw", "algbw", "_qps_", "_fps_", "bps_",
                  "tflops", "gflops", "_mfu_", "_speed_"}))
    return Better::higher;
  const bool is_time =
      has_one_of({"time_", "latency", "duration", "elapsed", "seconds_", "_sec_", "_secs_", "_ms_", "_us_", "_ns_"});
  return is_time || words.ends_with("_s_") ? Better::lower : Better::unknown;
}

}  // namespace

Pace pace_of(const Metric& metric) {
  using enum Pace::Role;
  const std::string_view kind = metric_kind(metric.name);
  // "verdict" is a key beside the metrics in the JSON.
  if (kind == "loss" || kind.starts_with("tests_") || metric.name == "verdict" || metric.derived) return {};
  if (const JudgedMetric* known = judged_metric(kind); known != nullptr && !known->of_timeline) {
    // It is compared as the program's cost.
    if (known->exact && !is_row(metric.name)) return {};
    // Profiles only explain, in a part of their own.
    if (is_profile_metric(metric.name) && metric.points.empty() && metric.source.line == 0) return {};
    const bool is_result = is_row(metric.name) || known->speed == JudgedMetric::Speed::none;
    const Pace::Role role = is_result ? result : known->speed == JudgedMetric::Speed::pace ? step : shown;
    return {role, known->higher_is_better ? Better::higher : Better::lower, true};
  }
  if (metric.better != Better::unknown) return {result, metric.better, true};
  const Better guess = direction_by_name(kind);
  return {guess != Better::unknown || is_row(metric.name) ? result : none, guess};
}

}  // namespace shakedown::judge
