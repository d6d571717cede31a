#include "judge/roles.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>

#include "base/sort.h"
#include "base/text.h"
#include "model/metric_kinds.h"
#include "model/names.h"
#include "model/roles.h"
#include "model/timeline.h"

namespace shakedown::judge {
namespace {

template <typename Item>
void move_to_end(std::vector<Item>& from, std::vector<Item>& to) {
  std::ranges::move(from, std::back_inserter(to));
}

bool has_step_lines(const Timeline& timeline) {
  return std::ranges::any_of(timeline.processes, [](const ProcessLog& process) { return !process.stints.empty(); });
}

std::string row_of_role(const std::string& metric, const std::string& role) {
  if (!is_row(metric)) return fmt::format("{}[role={}]", metric, role);
  return fmt::format("{},role={}]", metric.substr(0, metric.size() - 1), role);
}

void join_metrics(const JobSpec& job, const std::vector<Measurements>& of_roles, std::vector<Metric>& joined) {
  std::map<std::string, int> givers;
  for (const Measurements& measured : of_roles) {
    for (const Metric& metric : measured.metrics) ++givers[metric.name];
  }
  for (const size_t role : roles_by_weight(job)) {
    for (const Metric& metric : of_roles[role].metrics) {
      if (std::ranges::count(joined, metric.name, &Metric::name) == 0) joined.push_back(metric);
      const std::string row = row_of_role(metric.name, job.roles[role].name);
      const auto names_the_row = [&](const auto& bound) {
        return contains(bound.first, "role=") && covers_metric(bound.first, row);
      };
      if (givers[metric.name] > 1 || std::ranges::any_of(job.checks.expect, names_the_row))
        joined.emplace_back(metric).name = row;
    }
  }
}

// `steps` is a promise of every role that trains. A service is stopped wherever it is, and a guess yields to a format.
std::vector<Training> trainings_that_count(const JobSpec& job, const std::vector<Measurements>& of_roles) {
  std::map<std::pair<bool, bool>, std::vector<Training>> by_weight;
  for (const size_t role : roles_by_weight(job)) {
    for (const Training& training : of_roles[role].trainings)
      by_weight[{job.roles[role].service, training.guessed}].push_back(training);
  }
  return by_weight.empty() ? std::vector<Training>() : by_weight.begin()->second;
}

}  // namespace

std::vector<size_t> roles_by_weight(const JobSpec& job) {
  std::vector<size_t> roles(job.roles.size());
  std::iota(roles.begin(), roles.end(), 0);
  const size_t leading = leading_role(job);
  sort_by(roles, [&](size_t role) { return std::pair(job.roles[role].service, role != leading); });
  return roles;
}

Measurements join_roles(const JobSpec& job, std::vector<Measurements> of_roles) {
  Measurements joined{.trainings = trainings_that_count(job, of_roles)};
  join_metrics(job, of_roles, joined.metrics);
  std::map<std::string, size_t> unmatched;
  for (const size_t role : roles_by_weight(job)) {
    Measurements& own = of_roles[role];
    if (!joined.first_step) joined.first_step = own.first_step;
    if (own.timeline && (!joined.timeline || (!has_step_lines(*joined.timeline) && has_step_lines(*own.timeline))))
      joined.timeline = own.timeline;
    if (!joined.non_finite_loss) joined.non_finite_loss = own.non_finite_loss;
    joined.coverage.hosts += own.coverage.hosts;
    joined.coverage.ranks += own.coverage.ranks;
    std::erase_if(own.doubts, [&](const Doubt& doubt) {
      if (doubt.kind == DoubtKind::unmatched_include) return ++unmatched[doubt.text] < of_roles.size();
      return doubt.kind == DoubtKind::short_rank && job.roles[role].service;
    });
    move_to_end(own.doubts, joined.doubts);
    move_to_end(own.test_reports, joined.test_reports);
    move_to_end(own.slow_hosts, joined.slow_hosts);
    move_to_end(own.warnings, joined.warnings);
    move_to_end(own.checkpoints, joined.checkpoints);
  }
  return joined;
}

}  // namespace shakedown::judge
