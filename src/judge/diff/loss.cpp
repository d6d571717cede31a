// Compares the loss curves of two sides.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/text.h"
#include "judge/diff/host_curves.h"
#include "judge/diff/training.h"
#include "model/metric_kinds.h"

namespace shakedown::judge {
namespace {

LossComparison measure_gap(Curve before, Curve after, double tolerance) {
  LossComparison result{.tolerance = tolerance, .curves = {std::move(before), std::move(after)}};
  std::map<int64_t, double> earlier;
  for (const auto& [step, value] : result.curves[0]) earlier[step] = value;
  for (const auto& [step, value] : result.curves[1]) {
    const auto found = earlier.find(step);
    if (found == earlier.end()) continue;
    const double gap = relative_gap(found->second, value);
    ++result.steps_compared;
    result.largest_difference = std::max(result.largest_difference, gap);
    if (gap > tolerance && !result.first_step) result.first_step = step;
  }
  return result;
}

// Why curves that do not part still prove nothing; empty if they do.
std::string doubt_about(const LossComparison& loss) {
  const auto& [before, after] = loss.curves;
  if (before.empty() || after.empty())
    return fmt::format("only {} has a {}", before.empty() ? "after" : "before", loss.metric);
  if (loss.steps_compared == 0) {
    return fmt::format("no step in common: before has steps {} to {}, after {} to {}", before.front().step,
                       before.back().step, after.front().step, after.back().step);
  }
  const auto broken = std::ranges::find_if(after, [](const Point& point) { return !std::isfinite(point.value); });
  if (broken != after.end()) return fmt::format("the loss is not finite at step {}", broken->step);
  if (after.back().step < before.back().step) {
    return fmt::format("the curves agree, but after stops at step {} and before goes on to {}", after.back().step,
                       before.back().step);
  }
  // A side that logs less often may start one of its own intervals later.
  const auto starts_late = [](const Curve& curve, const Curve& other) {
    return curve[0].step - other[0].step > (curve.size() > 1 ? curve[1].step - curve[0].step : 0);
  };
  if (starts_late(before, after) || starts_late(after, before)) {
    return fmt::format("the curves agree, but before starts at step {} and after at {}", before.front().step,
                       after.front().step);
  }
  // A log that goes by the clock has a few points more or fewer.
  constexpr double kLeastShare = 0.95;
  if (static_cast<double>(after.size()) < kLeastShare * static_cast<double>(before.size()) ||
      2 * loss.steps_compared < std::max(before.size(), after.size())) {
    return fmt::format("the curves agree, but only at {}: before has {}, and after {}",
                       count_of(loss.steps_compared, "step"), count_of(before.size(), "point"), after.size());
  }
  return "";
}

// How far the later runs of before are from its first.
double gap_between_reruns(const SideRuns& runs, const std::string& name) {
  double gap = 0;
  for (size_t run = 1; run < runs[0].size(); ++run)
    gap = std::max(gap,
                   measure_gap(curve_named(runs[0][0], name), curve_named(runs[0][run], name), 0).largest_difference);
  return gap;
}

void conclude_on_agreement(LossComparison& loss, std::string doubt) {
  loss.reason = std::move(doubt);
  if (!loss.reason.empty()) return;
  const std::string steps = count_of(loss.steps_compared, "step");
  loss.verdict = loss.largest_difference == 0 ? Sameness::same : Sameness::equivalent;
  loss.reason = loss.verdict == Sameness::same
                    ? fmt::format("bit-identical as logged, over {}", steps)
                    : fmt::format("within the tolerance of {:g} over {}, at most {:.2g} apart", loss.tolerance, steps,
                                  loss.largest_difference);
}

// `where` is empty, or " on host 1".
void conclude_on_parting(LossComparison& loss, double between_reruns, std::string_view where) {
  const int64_t step = loss.first_step.value_or(0);
  if (std::isfinite(loss.largest_difference) && loss.largest_difference <= 2 * between_reruns) {
    loss.reason = fmt::format(
        "the curves part at step {}{}, but reruns of before are {:.2g} apart as well; fix the seed or raise "
        "--tolerance",
        step, where, between_reruns);
    return;
  }
  const auto at = [&](const Curve& curve) { return std::ranges::find(curve, step, &Point::step)->value; };
  loss.verdict = Sameness::different;
  loss.reason = fmt::format("the curves part at step {}{}: {} before, {} after", step, where, at(loss.curves[0]),
                            at(loss.curves[1]));
}

LossComparison compare_curves(const SideRuns& runs, const HostLosses& hosts, const std::string& name,
                              double tolerance) {
  const auto curve = [&](size_t side) {
    const Curve logged = curve_named(runs[side][0], name);
    return is_row(name) ? logged : in_any_order(logged, hosts[side]);
  };
  LossComparison loss = measure_gap(curve(0), curve(1), tolerance);
  loss.metric = name;
  if (loss.first_step) {
    conclude_on_parting(loss, gap_between_reruns(runs, name), "");
  } else {
    conclude_on_agreement(loss, doubt_about(loss));
  }
  return loss;
}

LossComparison compare_host_curves(const HostCurves& hosts, double tolerance, double between_reruns) {
  LossComparison loss = measure_gap(hosts.curves[0], hosts.curves[1], tolerance);
  if (loss.first_step) {
    const size_t at = std::ranges::find(loss.curves[1], *loss.first_step, &Point::step) - loss.curves[1].begin();
    conclude_on_parting(loss, between_reruns, " on " + hosts.hosts[at]);
  } else {
    conclude_on_agreement(loss, hosts.lack.empty() ? "" : "the curves agree, but " + hosts.lack);
  }
  return loss;
}

}  // namespace

Curve curve_named(const RunMetrics& metrics, std::string_view name) {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found == metrics.end() ? Curve() : found->points;
}

std::optional<LossComparison> compare_loss(const SideRuns& runs, double tolerance, const HostLosses& hosts) {
  if (runs[0].empty() || runs[1].empty()) return std::nullopt;
  std::set<std::string> names;
  for (const auto& side : runs) {
    for (const Metric& metric : side[0]) {
      if (metric_kind(metric.name) == "loss" && !metric.points.empty()) names.insert(metric.name);
    }
  }
  std::optional<LossComparison> worst;
  double between_reruns = 0;
  for (const std::string& name : names) {
    LossComparison loss = compare_curves(runs, hosts, name, tolerance);
    if (!worst || loss.verdict > worst->verdict) worst = std::move(loss);
    between_reruns = std::max(between_reruns, gap_between_reruns(runs, name));
  }
  if (!worst) return worst;
  // The curves so far have only the worst host's loss at each step.
  for (const HostCurves& curves : widest_host_curves(hosts)) {
    LossComparison loss = compare_host_curves(curves, tolerance, between_reruns);
    const bool parts_sooner =
        names.size() == 1 && loss.verdict == worst->verdict && loss.first_step && loss.first_step < worst->first_step;
    // Where the sides have other numbers of trainings, these curves may be of unlike ones.
    const bool lined_up = worst->steps_compared > 0;
    if (lined_up && (loss.verdict > worst->verdict || parts_sooner)) worst = std::move(loss);
  }
  return worst;
}

}  // namespace shakedown::judge
