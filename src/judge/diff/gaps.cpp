#include "judge/diff/gaps.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/escape.h"
#include "base/text.h"
#include "judge/diff/paces.h"
#include "model/metric_kinds.h"

namespace shakedown::judge {
namespace {

// The bare names of the metrics that the verdict rests on.
std::set<std::string, std::less<>> deciding_kinds(const SideRuns& runs) {
  std::set<std::string, std::less<>> kinds = {"loss"};
  for (const auto& side : runs) {
    for (const Metric& metric : side[0]) {
      if (is_row(metric.name) || pace_of(metric).counts()) kinds.emplace(metric_kind(metric.name));
    }
  }
  return kinds;
}

bool has_fewer_processes(const Coverage& own, const Coverage& other) {
  return own.ranks < other.ranks || (own.hosts > 0 && own.hosts < other.hosts);
}

bool may_hide_a_difference(const Doubt& doubt, const RunEvidence& own, const RunEvidence& other, size_t side,
                           const std::set<std::string, std::less<>>& deciding) {
  const auto decides = [&](const std::string& metric) { return deciding.contains(metric); };
  const bool has_stakes =
      doubt.stakes.anything || doubt.stakes.steps || std::ranges::any_of(doubt.stakes.metrics, decides);
  const bool is_one_sided = std::ranges::count(own.doubts, doubt.kind, &Doubt::kind) >
                            std::ranges::count(other.doubts, doubt.kind, &Doubt::kind);
  switch (doubt.kind) {
    case DoubtKind::unread_file:
      return has_stakes || (is_about_an_empty_file(doubt) && has_fewer_processes(own.coverage, other.coverage));
    case DoubtKind::unread_line:
    case DoubtKind::unread_value:
    case DoubtKind::short_rank:
      return has_stakes;
    // A step of under a millisecond is logged as 0 by both sides.
    case DoubtKind::implausible_value:
      return is_one_sided;
    case DoubtKind::unmatched_include:
      return is_one_sided && side == 1;
    // These are about a job's bounds and its history, in which a comparison has no part.
    case DoubtKind::stray_point:
    case DoubtKind::less_evidence:
      return false;
    default:
      return true;
  }
}

struct LostMetrics {
  std::vector<std::string> deciding;
  std::vector<std::string> others;
};

// Gone, or with a value that cannot be compared, such as a rate of 0.
LostMetrics metrics_lost(const RunMetrics& before, const RunMetrics& after) {
  std::map<std::string_view, const Metric*> now;
  bool has_step_pace = false;
  for (const Metric& metric : after) {
    now[metric.name] = &metric;
    has_step_pace |= pace_of(metric).role == Pace::Role::step;
  }
  LostMetrics lost;
  for (const Metric& metric : before) {
    const Pace pace = pace_of(metric);
    // Shakedown measures these itself, and the loss has its own comparison.
    if (pace.role == Pace::Role::shown || (metric_kind(metric.name) == "loss" && !is_row(metric.name))) continue;
    const auto found = now.find(metric.name);
    if (found == now.end()) {
      const bool decides = is_row(metric.name) || (pace.role == Pace::Role::step ? !has_step_pace : pace.is_declared);
      (decides ? lost.deciding : lost.others).push_back(metric.name);
      continue;
    }
    const double value = found->second->value;
    const bool is_void = !std::isfinite(value) || (value <= 0 && pace.better == Better::higher) ||
                         is_too_good(metric.name, pace.better, value);
    if (pace.counts() && is_void && std::isfinite(metric.value) && metric.value > 0) {
      lost.deciding.push_back(fmt::format("{} (it is {})", metric.name, format_number(value)));
    } else if (pace.role == Pace::Role::step && 2 * found->second->count < metric.count) {
      lost.deciding.push_back(
          fmt::format("most points of {} ({} of {} came)", metric.name, found->second->count, metric.count));
    }
  }
  return lost;
}

std::string few_of(const std::vector<std::string>& names) {
  constexpr size_t kFew = 3;
  const std::string few = join(std::span(names).first(std::min(kFew, names.size())), ", ");
  return names.size() > kFew ? fmt::format("{} and {} more", few, names.size() - kFew) : few;
}

// More evidence than before is no doubt: a change may add a host or a row.
void add_losses(const RunEvidence& before, const RunEvidence& after, const LostMetrics& lost,
                const std::array<size_t, 2>& dumping_hosts, std::vector<ComparedDoubt>& doubts) {
  const bool is_allowed = std::ranges::count(after.allow, name_of(DoubtKind::less_evidence)) > 0;
  const auto add = [&](const std::string& what, bool bears) {
    const std::string text =
        printable_line(fmt::format("{} has less than {}: {}", after.name, before.name, what), 1000);
    doubts.push_back({{DoubtKind::less_evidence, text}, 1, bears && !is_allowed});
  };
  if (after.coverage.hosts > 0 && after.coverage.hosts < before.coverage.hosts) {
    add(fmt::format("metrics from {}, not {}", count_of(after.coverage.hosts, "host"), before.coverage.hosts), true);
  } else if (after.coverage.ranks < before.coverage.ranks) {
    add(fmt::format("metrics from {}, not {}", count_of(after.coverage.ranks, "rank"), before.coverage.ranks), true);
  }
  if (dumping_hosts[1] > 0 && dumping_hosts[1] < dumping_hosts[0])
    add(fmt::format("HLO from {}, not {}", count_of(dumping_hosts[1], "host"), dumping_hosts[0]), true);
  if (!lost.deciding.empty()) add("it lacks " + few_of(lost.deciding), true);
  if (!lost.others.empty()) add("it lacks " + few_of(lost.others), false);
}

}  // namespace

bool is_about_an_empty_file(const Doubt& doubt) {
  return doubt.kind == DoubtKind::unread_file && doubt.text.ends_with(" is empty");
}

std::vector<ComparedDoubt> doubts_between(const SideEvidence& found, const SideRuns& runs,
                                          const std::array<size_t, 2>& dumping_hosts) {
  std::vector<ComparedDoubt> doubts;
  if (found[0].empty() || found[1].empty()) return doubts;
  const auto deciding = deciding_kinds(runs);
  for (size_t side = 0; side < 2; ++side) {
    std::set<std::string> told;
    for (const RunEvidence& run : found[side]) {
      for (Doubt doubt : run.doubts) {
        if (!told.insert(doubt.text).second) continue;
        const bool bears = std::ranges::count(run.allow, name_of(doubt.kind)) == 0 &&
                           may_hide_a_difference(doubt, run, found[1 - side][0], side, deciding);
        if (!doubt.text.starts_with(run.name)) doubt.text = printable_line(run.name + ": " + doubt.text, 1000);
        doubts.push_back({std::move(doubt), side, bears});
      }
    }
  }
  const size_t own = doubts.size();
  for (size_t run = 0; run < found[1].size() && doubts.size() == own; ++run)
    add_losses(found[0][0], found[1][run], metrics_lost(runs[0][0], runs[1][run]), dumping_hosts, doubts);
  return doubts;
}

}  // namespace shakedown::judge
