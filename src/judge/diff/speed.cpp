// Compares the rates, times, memory and result rows of two sides, with their runs as the samples.
#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "base/sort.h"
#include "judge/diff/interval.h"
#include "judge/diff/paces.h"
#include "judge/diff/training.h"
#include "judge/history/robust.h"
#include "model/metric_kinds.h"

namespace shakedown::judge {
namespace {

constexpr double kLeastSpeedChange = 0.02;
constexpr double kRiskOfAlarm = 0.01;
constexpr double kFarBeyondScatter = 4;

// One metric in the runs of each side that have it.
struct PaceSamples {
  Pace pace;
  std::array<std::vector<double>, 2> logarithms;
  std::array<std::vector<double>, 2> scatters;  // of the steps within a run
  std::array<std::vector<double>, 2> means;     // logarithms too, of step times
};

bool has_logarithm(double value) { return std::isfinite(value) && value > 0; }

double scatter_of(const Metric& metric) {
  std::vector<double> values;
  for (const Point& point : metric.points) {
    if (has_logarithm(point.value)) values.push_back(std::log(point.value));
  }
  const double middle = robust::median(values);
  for (double& value : values) value -= middle;
  return robust::scale(values);
}

// Without the first fifth, which warms up, and the longest step, which may save a checkpoint.
std::optional<double> mean_step_time(const Metric& metric) {
  constexpr size_t kLeastPoints = 10;
  if (metric_kind(metric.name) != "step_time" || metric.points.size() < kLeastPoints) return std::nullopt;
  const auto points = std::span(metric.points).subspan(metric.points.size() / 5);
  double sum = -std::ranges::max(points, {}, &Point::value).value;
  for (const Point& point : points) sum += point.value;
  return has_logarithm(sum) ? std::optional(sum / static_cast<double>(points.size() - 1)) : std::nullopt;
}

// A median does not move while fewer than half of the steps are slow, however slow they are.
void prefer_means_if_far_worse(PaceSamples& samples) {
  const double far = std::log(3);
  const auto& [before, after] = samples.means;
  if (before.size() != samples.logarithms[0].size() || after.size() != samples.logarithms[1].size()) return;
  const double median_shift = robust::mean(samples.logarithms[1]) - robust::mean(samples.logarithms[0]);
  if (std::ranges::min(after) - std::ranges::max(before) >= far && median_shift < std::log(2))
    samples.logarithms = samples.means;
}

std::map<std::string, PaceSamples> samples_of(const SideRuns& runs) {
  std::map<std::string, PaceSamples> all;
  std::set<std::string> kinds_with_rows;
  for (size_t side = 0; side < 2; ++side) {
    for (const RunMetrics& run : runs[side]) {
      for (const Metric& metric : run) {
        const Pace pace = pace_of(metric);
        if (pace.role == Pace::Role::none || !has_logarithm(metric.value)) continue;
        if (is_row(metric.name)) kinds_with_rows.emplace(metric_kind(metric.name));
        PaceSamples& samples = all[metric.name];
        samples.pace = pace;
        samples.logarithms[side].push_back(std::log(metric.value));
        samples.scatters[side].push_back(scatter_of(metric));
        if (const auto mean = mean_step_time(metric)) samples.means[side].push_back(std::log(*mean));
      }
    }
  }
  std::erase_if(all, [&](const auto& entry) {
    const auto& [name, samples] = entry;
    return samples.logarithms[0].empty() || samples.logarithms[1].empty() ||
           (samples.pace.role == Pace::Role::result && kinds_with_rows.contains(name));
  });
  for (auto& [name, samples] : all) prefer_means_if_far_worse(samples);
  return all;
}

// As factors, where above 1 is worse.
struct Worsening {
  double mean = 1;
  // Of the best run of after against the usual one of before, since a busy machine only ever slows a run. 1 if that is
  // within the steps' own scatter.
  double steady = 1;
  double at_most = 1;  // by the interval, if there is one
};

Worsening worsening_of(const PaceSamples& samples, double shift, double margin) {
  const Better better = samples.pace.better;
  const double sign = better == Better::higher || (better == Better::unknown && shift < 0) ? -1 : 1;
  const auto [least, most] = std::ranges::minmax(samples.logarithms[1]);
  const double steady = sign * ((sign > 0 ? least : most) - robust::median(samples.logarithms[0]));
  const double scatter = std::hypot(robust::median(samples.scatters[0]), robust::median(samples.scatters[1]));
  return {std::exp(sign * shift), steady > kFarBeyondScatter * scatter ? std::exp(steady) : 1,
          std::exp(sign * shift + margin)};
}

// The factors are those of docs/comparing.md. A result is often one measurement, and one among many, so it takes more.
void weigh_worsening(const Pace& pace, const Worsening& by, SpeedChange& change) {
  if (pace.role == Pace::Role::step) {
    change.undecided = by.steady >= 1.25 || by.mean >= 2 || (by.mean >= 1.25 && by.at_most >= 3) || by.at_most >= 10;
    change.unsettled = change.undecided || by.steady >= 1.1;
  } else if (pace.better != Better::unknown) {
    change.undecided = by.steady >= 2 || by.mean >= 3;
    change.unsettled = change.undecided || by.steady >= 1.5;
  } else {
    change.undecided = by.mean >= 3;
    change.unsettled = change.undecided && !change.interval;
  }
}

// `risk` is the chance that noise alone puts zero outside the interval.
SpeedChange speed_change(const std::string& name, const PaceSamples& samples, double risk) {
  using enum SpeedChange::Finding;
  const auto& [before, after] = samples.logarithms;
  const Pace& pace = samples.pace;
  const double shift = robust::mean(after) - robust::mean(before);
  SpeedChange change{.metric = name,
                     .values = {std::exp(robust::mean(before)), std::exp(robust::mean(after))},
                     .runs = {before.size(), after.size()},
                     .change = std::expm1(shift),
                     .counts = pace.counts(),
                     .better = pace.better};
  // The steps of one run share its machines and its moment, so only runs show how much a rerun differs.
  const bool has_runs = std::min(before.size(), after.size()) >= kLeastRunsForSpeed;
  const double margin = has_runs ? welch_margin(before, after, 1 - risk) : 0;
  const bool is_large =
      pace.is_declared ? std::abs(change.change) >= kLeastSpeedChange : std::abs(shift) >= std::log(1.5);
  const bool is_clear = has_runs && std::abs(shift) > margin && is_large;
  if (has_runs) {
    change.interval = {std::expm1(shift - margin), std::expm1(shift + margin)};
    change.finding = no_change;
  }
  if (is_clear && pace.better != Better::unknown) {
    change.finding = (shift > 0) == (pace.better == Better::higher) ? better : worse;
    // Looking again after each pair of runs gives noise more chances, so stopping early takes more.
    change.unsettled =
        change.counts && change.finding == worse && std::abs(shift) <= welch_margin(before, after, 1 - risk / 10);
    return change;
  }
  if (!change.counts) return change;
  Worsening by = worsening_of(samples, shift, margin);
  if (!has_runs) by.at_most = 1;
  weigh_worsening(pace, by, change);
  if (has_runs && change.undecided && !is_clear) {
    change.finding = too_wide;
    change.unsettled = true;
  }
  return change;
}

}  // namespace

std::vector<SpeedChange> compare_speed(const SideRuns& runs) {
  const std::map<std::string, PaceSamples> all = samples_of(runs);
  const auto is_result = [](const auto& entry) { return entry.second.pace.role == Pace::Role::result; };
  const auto results = static_cast<double>(std::ranges::count_if(all, is_result));
  std::vector<SpeedChange> changes;
  for (const auto& entry : all) {
    // All results together get the risk that one step time has.
    SpeedChange change = speed_change(entry.first, entry.second, kRiskOfAlarm / (is_result(entry) ? results : 1));
    if (entry.second.pace.better != Better::unknown || change.undecided) changes.push_back(std::move(change));
  }
  sort_by(changes, [&](const SpeedChange& change) {
    const JudgedMetric* known = judged_metric(change.metric);
    if (all.at(change.metric).pace.role != Pace::Role::result) return known - kJudgedMetrics.data();
    const bool stands_out = change.undecided || change.finding == SpeedChange::Finding::worse;
    return std::ssize(kJudgedMetrics) + (stands_out ? 0 : 1);
  });
  return changes;
}

bool needs_more_runs(const std::vector<SpeedChange>& speed) {
  const auto is_settled_as_worse = [](const SpeedChange& change) {
    return change.counts && change.finding == SpeedChange::Finding::worse && !change.unsettled;
  };
  return std::ranges::any_of(speed, &SpeedChange::unsettled) && std::ranges::none_of(speed, is_settled_as_worse);
}

}  // namespace shakedown::judge
