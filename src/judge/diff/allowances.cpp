#include "judge/diff/allowances.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.h"
#include "judge/diff/interval.h"
#include "judge/diff/paces.h"
#include "model/metric_kinds.h"
#include "model/names.h"

namespace shakedown::judge {
namespace {

struct HeldSamples {
  std::array<std::vector<double>, 2> values;  // one for each run
  Better better = Better::unknown;
  bool is_step_pace = false;
};

std::map<std::string, HeldSamples> samples_covered_by(const std::string& key, const SideRuns& runs) {
  std::map<std::string, HeldSamples> all;
  for (size_t side = 0; side < 2; ++side) {
    for (const RunMetrics& run : runs[side]) {
      for (const Metric& metric : run) {
        if (!covers_metric(key, metric.name)) continue;
        HeldSamples& samples = all[metric.name];
        const Pace pace = pace_of(metric);
        samples.values[side].push_back(metric.value);
        // A direction that is guessed from a name might let the bad one through.
        if (const auto higher = direction_of(metric.name)) samples.better = *higher ? Better::higher : Better::lower;
        if (pace.is_declared) samples.better = pace.better;
        samples.is_step_pace = pace.role == Pace::Role::step;
      }
    }
  }
  return all;
}

// The rates of the steps follow from their time, so what is said of one holds for all.
bool is_pace(const std::string& name) {
  return !is_row(name) && judged_metric(name) != nullptr && judged_metric(name)->speed == JudgedMetric::Speed::pace;
}

double mean_of_runs(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

void weigh_excess(const HeldSamples& samples, double excess, AllowanceCheck& check) {
  const size_t runs = std::min(samples.values[0].size(), samples.values[1].size());
  if (runs < kLeastRunsForSpeed) {
    check.unsettled = true;
    check.reason += fmt::format("; it takes {} runs of each side to tell whether that is noise", kLeastRunsForSpeed);
    return;
  }
  const double margin = welch_margin(samples.values[0], samples.values[1], 0.99);
  check.unsettled = margin >= excess;
  if (margin < std::abs(check.values[1] - check.values[0])) {
    check.verdict = Sameness::different;
  } else {
    check.reason += "; the runs are too far apart to tell whether that is noise";
  }
}

AllowanceCheck check_allowance(const std::string& name, const HeldSamples& samples, double allowed) {
  AllowanceCheck check{name, allowed};
  if (samples.values[0].empty() || samples.values[1].empty()) {
    check.reason = fmt::format("only {} has {}", samples.values[0].empty() ? "after" : "before", name);
    return check;
  }
  check.values = {mean_of_runs(samples.values[0]), mean_of_runs(samples.values[1])};
  const double shift = check.values[1] - check.values[0];
  check.change = shift == 0 ? 0 : shift / std::abs(check.values[0]);
  const JudgedMetric* known = judged_metric(name);
  const bool is_exact = known != nullptr && known->exact;
  if (!std::isfinite(shift) || (!is_exact && shift != 0 && is_too_good(name, samples.better, check.values[1]))) {
    check.reason = fmt::format("{} is {} before and {} after", name, format_number(check.values[0]),
                               format_number(check.values[1]));
    return check;
  }
  check.reason = fmt::format("changed by {:+.1f}%, and {:g}% is allowed", 100 * check.change, 100 * allowed);
  const double worsening = samples.better == Better::unknown ? std::abs(shift)
                           : samples.better == Better::lower ? shift
                                                             : -shift;
  const double excess = worsening - std::max(allowed * std::abs(check.values[0]),
                                             known != nullptr && !known->of_timeline ? known->least_change : 0);
  if (excess <= 0 || is_exact) {
    check.verdict = excess <= 0 ? Sameness::same : Sameness::different;
  } else {
    weigh_excess(samples, excess, check);
    if (check.verdict == Sameness::unknown) check.reason.insert(0, name + " ");
  }
  return check;
}

}  // namespace

std::vector<AllowanceCheck> hold_to_allowances(const Allowances& allowances, const SideRuns& runs,
                                               std::vector<SpeedChange>& speed) {
  // With the programs free to differ, memory is the first thing that a change costs.
  std::map<std::string, double> held = allowances.max_change;
  if (allowances.reported.contains("hlo"))
    held.insert({{"device_memory", kUsualDeviceMemoryGrowth}, {"peak_memory", kUsualPeakMemoryGrowth}});

  std::vector<AllowanceCheck> checks;
  bool holds_the_pace = false;
  for (const auto& [key, allowed] : held) {
    if (allowances.reported.contains(key)) continue;
    const auto all = samples_covered_by(key, runs);
    if (all.empty() && allowances.max_change.contains(key))
      checks.push_back({key, allowed, Sameness::unknown, "neither side has " + key});
    for (const auto& [name, samples] : all) {
      if (key != name && held.contains(name)) continue;
      checks.push_back(check_allowance(name, samples, allowed));
      holds_the_pace |= samples.is_step_pace;
    }
  }
  const auto has_no_loss = [](const auto& side) {
    return side.empty() || samples_covered_by("loss", {side, {}}).empty();
  };
  if (allowances.loss_tolerance && std::ranges::all_of(runs, has_no_loss))
    checks.push_back({"loss", *allowances.loss_tolerance, Sameness::unknown,
                      "the test compares the loss, and neither side has one"});

  holds_the_pace |= std::ranges::any_of(allowances.reported, is_pace);
  for (SpeedChange& change : speed) {
    const auto covers = [&](const std::string& key) { return covers_metric(key, change.metric); };
    if (std::ranges::count(checks, change.metric, &AllowanceCheck::metric) > 0 ||
        std::ranges::any_of(allowances.reported, covers) || (holds_the_pace && is_pace(change.metric)))
      change.counts = change.undecided = change.unsettled = false;
  }
  return checks;
}

std::optional<double> allowance_for(const Allowances& allowances, const std::string& metric) {
  std::optional<double> found;
  for (const auto& [key, allowed] : allowances.max_change) {
    if (key == metric) return allowed;
    if (covers_metric(key, metric) || (!found && is_pace(key) && is_pace(metric))) found = allowed;
  }
  return found;
}

bool needs_more_runs(const Allowances& allowances, const SideRuns& runs) {
  std::vector<SpeedChange> speed = compare_speed(runs);
  const std::vector<AllowanceCheck> checks = hold_to_allowances(allowances, runs, speed);
  return needs_more_runs(speed) || std::ranges::any_of(checks, &AllowanceCheck::unsettled);
}

}  // namespace shakedown::judge
