#include "judge/diff/host_curves.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace shakedown::judge {
namespace {

using evidence::HostLoss;

struct LoggedLoss {
  double value = 0;
  const HostLoss* from = nullptr;
};
using StepLosses = std::vector<LoggedLoss>;
using LossPair = std::array<LoggedLoss, 2>;

// Of those that `other` has too, since a loss that only one side writes to TensorBoard may be another quantity.
std::vector<const HostLoss*> comparable_losses(const std::vector<HostLoss>& own, const std::vector<HostLoss>& other,
                                               size_t later_trainings) {
  std::set<int> theirs;
  for (const HostLoss& loss : other) {
    if (loss.later_trainings == later_trainings) theirs.insert(loss.precision);
  }
  std::vector<const HostLoss*> all, alike;
  for (const HostLoss& loss : own) {
    if (loss.later_trainings != later_trainings) continue;
    all.push_back(&loss);
    if (theirs.contains(loss.precision)) alike.push_back(&loss);
  }
  return alike.empty() ? all : alike;
}

// Rounding can turn a difference within the tolerance into one beyond it.
void restore_digits(StepLosses& losses) {
  const auto [least, most] = std::ranges::minmax(losses, {}, [](const LoggedLoss& one) { return one.from->precision; });
  if (least.from->precision == most.from->precision) return;
  std::set<double> exact;
  for (const LoggedLoss& one : losses) {
    if (one.from->precision == most.from->precision) exact.insert(one.value);
  }
  // For each kind of place, the values in it that stand for an exact one.
  std::map<std::pair<int, double>, double> restored;
  for (const double full : exact) {
    std::map<int, double> nearest;
    for (const LoggedLoss& one : losses) {
      if (!evidence::same_but_for_rounding(one.value, full)) continue;
      double& best = nearest.try_emplace(one.from->precision, one.value).first->second;
      if (std::abs(one.value - full) < std::abs(best - full)) best = one.value;
    }
    for (const auto& [precision, value] : nearest) restored[{precision, value}] = full;
  }
  for (LoggedLoss& one : losses) {
    const auto found = restored.find({one.from->precision, one.value});
    if (found != restored.end()) one.value = found->second;
  }
}

// Each step's in rising order.
std::map<int64_t, StepLosses> losses_by_step(const std::vector<const HostLoss*>& losses) {
  std::map<int64_t, StepLosses> steps;
  for (const HostLoss* loss : losses) {
    for (const auto& [step, value] : loss->points) steps[step].push_back({value, loss});
  }
  for (auto& [step, values] : steps) {
    restore_digits(values);
    std::ranges::sort(values, {}, [](const LoggedLoss& one) { return std::tuple(one.value, one.from->host); });
  }
  return steps;
}

double gap_of(const LossPair& pair) { return relative_gap(pair[0].value, pair[1].value); }

LossPair widest_pair(StepLosses before, StepLosses after) {
  std::vector<LossPair> pairs;
  pairs.reserve(before.size() + after.size());
  const auto nearest = [](const StepLosses& among, const LoggedLoss& to) {
    return std::ranges::min(among, {}, [&](const LoggedLoss& one) { return relative_gap(one.value, to.value); });
  };
  if (before.size() == after.size()) {
    for (size_t i = 0; i < before.size(); ++i) pairs.push_back({before[i], after[i]});
  } else {
    for (StepLosses* side : {&before, &after})
      side->erase(std::ranges::unique(*side, {}, &LoggedLoss::value).begin(), side->end());
    for (const LoggedLoss& one : after) pairs.push_back({nearest(before, one), one});
    for (const LoggedLoss& one : before) pairs.push_back({one, nearest(after, one)});
  }
  return std::ranges::max(pairs, {}, gap_of);
}

std::set<int> hosts_among(const std::vector<const HostLoss*>& losses) {
  std::set<int> hosts;
  for (const HostLoss* loss : losses) {
    if (loss->host) hosts.insert(*loss->host);
  }
  return hosts;
}

LossPair widest_pair_by_name(const StepLosses& before, const StepLosses& after, LossPair widest) {
  std::map<std::string_view, std::array<StepLosses, 2>> by_name;
  for (const LoggedLoss& one : before) by_name[one.from->process][0].push_back(one);
  for (const LoggedLoss& one : after) by_name[one.from->process][1].push_back(one);
  for (auto& [name, sides] : by_name) {
    if (name.empty() || sides[0].empty() || sides[1].empty()) continue;
    const LossPair pair = widest_pair(std::move(sides[0]), std::move(sides[1]));
    if (gap_of(pair) > gap_of(widest)) widest = pair;
  }
  return widest;
}

// A process with no name, or one that skips steps, shows only in how many losses each step has. Before may simply have
// had fewer processes, so it is held to its own fullest step.
std::string lack_of_losses(const std::array<std::map<int64_t, StepLosses>, 2>& steps) {
  size_t fullest = 0;
  for (const auto& [step, losses] : steps[0]) fullest = std::max(fullest, losses.size());
  size_t shared = 0;
  std::array<size_t, 2> short_steps = {0, 0};
  for (const auto& [step, after] : steps[1]) {
    const auto before = steps[0].find(step);
    if (before == steps[0].end()) continue;
    ++shared;
    short_steps[0] += before->second.size() < std::min(fullest, after.size());
    short_steps[1] += after.size() < before->second.size();
  }
  const size_t side = short_steps[1] >= short_steps[0] ? 1 : 0;
  if (2 * short_steps[side] <= shared) return "";
  return fmt::format("{} lacks the loss of a host or a rank at {} of {} steps", side == 0 ? "before" : "after",
                     short_steps[side], shared);
}

// The host that stopped first, and its last step, among those that were there from the start.
std::optional<std::pair<int, int64_t>> first_host_to_stop(const std::vector<const HostLoss*>& losses, int64_t start) {
  std::map<int, int64_t> ends;
  for (const HostLoss* loss : losses) {
    if (loss->host && loss->points.front().step == start) ends[*loss->host] = start;
  }
  for (const HostLoss* loss : losses) {
    if (!loss->host || !ends.contains(*loss->host)) continue;
    ends[*loss->host] = std::max(ends[*loss->host], std::ranges::max(loss->points, {}, &Point::step).step);
  }
  if (ends.empty()) return std::nullopt;
  return *std::ranges::min_element(ends, {}, [](const auto& end) { return end.second; });
}

HostCurves curves_of_training(const std::array<std::vector<const HostLoss*>, 2>& losses) {
  const std::array steps = {losses_by_step(losses[0]), losses_by_step(losses[1])};
  // Another launcher may count its hosts from 1, or name them after their machines.
  const bool names_agree = hosts_among(losses[0]) == hosts_among(losses[1]);
  HostCurves result;
  for (const auto& [step, after] : steps[1]) {
    const auto before = steps[0].find(step);
    if (before == steps[0].end()) continue;
    LossPair pair = widest_pair(before->second, after);
    if (names_agree && after.size() > 1) pair = widest_pair_by_name(before->second, after, pair);
    for (size_t side = 0; side < 2; ++side) result.curves[side].push_back({step, pair[side].value});
    result.hosts.push_back(pair[1].from->name);
  }
  if (result.hosts.empty()) return result;
  const auto old_stop = first_host_to_stop(losses[0], steps[0].begin()->first);
  const auto new_stop = first_host_to_stop(losses[1], steps[1].begin()->first);
  const int64_t due = std::min(result.curves[1].back().step, old_stop ? old_stop->second : INT64_MAX);
  if (new_stop && new_stop->second < due) {
    result.lack = fmt::format("host {} of after stops at step {}, while others go on to {}", new_stop->first,
                              new_stop->second, steps[1].rbegin()->first);
  } else {
    result.lack = lack_of_losses(steps);
  }
  return result;
}

}  // namespace

double relative_gap(double before, double after) {
  if (before == after || (std::isnan(before) && std::isnan(after))) return 0;
  if (!std::isfinite(before) || !std::isfinite(after)) return INFINITY;
  return std::abs(after - before) / std::max(std::abs(before), std::abs(after));
}

Curve in_any_order(Curve curve, const std::vector<HostLoss>& losses) {
  std::set<std::pair<size_t, int>> shared_places;
  for (const HostLoss& loss : losses) {
    if (std::ranges::adjacent_find(loss.points, {}, &Point::step) != loss.points.end())
      shared_places.emplace(loss.later_trainings, loss.precision);
  }
  for (const auto& place : shared_places) {
    std::map<int64_t, std::set<double>> steps;
    for (const HostLoss& loss : losses) {
      if (std::pair(loss.later_trainings, loss.precision) != place) continue;
      for (const auto& [step, value] : loss.points) steps[step].insert(value);
    }
    for (Point& point : curve) {
      const auto logged = steps.find(point.step);
      if (logged != steps.end() && std::isfinite(point.value) && logged->second.contains(point.value))
        point.value = *logged->second.rbegin();
    }
  }
  return curve;
}

std::vector<HostCurves> widest_host_curves(const HostLosses& sides) {
  std::set<size_t> trainings;
  for (const HostLoss& loss : sides[1]) trainings.insert(loss.later_trainings);
  std::vector<HostCurves> all;
  for (const size_t training : trainings) {
    HostCurves curves = curves_of_training(
        {comparable_losses(sides[0], sides[1], training), comparable_losses(sides[1], sides[0], training)});
    if (!curves.hosts.empty()) all.push_back(std::move(curves));
  }
  return all;
}

}  // namespace shakedown::judge
