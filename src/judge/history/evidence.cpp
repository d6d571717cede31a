#include "judge/history/evidence.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/escape.h"
#include "base/text.h"
#include "judge/first_few.h"
#include "model/guesses.h"
#include "model/metric_kinds.h"
#include "model/names.h"
#include "model/roles.h"
#include "model/shards.h"

namespace shakedown::judge {
namespace {

using NameSet = std::set<std::string>;

// pytest reports a case in quarantine as skipped whenever it fails.
std::multiset<std::string> executed_tests(const JobRecord& job, const Checks& checks) {
  std::multiset<std::string> names;
  for (const TestCaseRecord& test : job.test_cases) {
    if (test.outcome != TestOutcome::skipped && checks.quarantine_of(test.name) == nullptr) names.insert(test.name);
  }
  return names;
}

// Only pytest does. Another command divides its cases in its own way.
bool follows_its_plan(const JobRecord& job) {
  const NameSet of_others = planned_cases(job.spec, false);
  return !of_others.empty() && std::ranges::none_of(job.test_cases, [&](const TestCaseRecord& test) {
    return of_others.contains(case_key(test.name));
  });
}

// Each as "[op=all_gather]".
NameSet result_rows(const JobRecord& job) {
  NameSet rows;
  for (const MetricRecord& each : job.metrics) {
    if (is_row(each.metric.name)) rows.insert(each.metric.name.substr(row_start(each.metric.name)));
  }
  return rows;
}

// By name, without what Shakedown measures or counts itself.
std::map<std::string, int64_t> point_counts(const JobRecord& job) {
  std::map<std::string, int64_t> counts;
  for (const MetricRecord& each : job.metrics) {
    const std::string& name = each.metric.name;
    // A dump comes only with --against, or where the compiler's cache does not have the program.
    const bool is_from_a_dump = judged_metric(name) != nullptr && judged_metric(name)->exact;
    if (name != "time_to_first_step" && name != "peak_memory" && !is_from_a_dump && !each.metric.derived &&
        !is_idle_guess(job.spec, each.metric) && (!name.starts_with("tests_") || job.test_cases.empty()))
      counts[name] = each.metric.count;
  }
  return counts;
}

std::string_view axis_of(std::string_view part) { return part.substr(0, part.find('=')); }

std::string without(const NameSet& dimensions, const std::string& row) {
  std::vector<std::string> parts = name_parts(row);
  std::erase_if(parts, [&](const std::string& part) { return dimensions.contains(std::string(axis_of(part))); });
  return join(parts, ",");
}

bool are_needed(const NameSet& dimensions, const NameSet& rows) {
  NameSet shorter;
  for (const std::string& row : rows) shorter.insert(without(dimensions, row));
  return shorter.size() < rows.size();
}

NameSet parts_of_rows(const NameSet& rows) {
  NameSet parts;
  for (const std::string& row : rows) std::ranges::move(name_parts(row), std::inserter(parts, parts.end()));
  return parts;
}

}  // namespace

std::map<std::string, std::string> renamed_rows(const JobRecord& job, const JobRecord& good) {
  const NameSet rows = result_rows(job);
  const NameSet good_rows = result_rows(good);
  std::vector<std::string> changed;
  std::ranges::set_symmetric_difference(parts_of_rows(rows), parts_of_rows(good_rows), std::back_inserter(changed));
  NameSet candidates;
  for (const std::string& part : changed) candidates.emplace(axis_of(part));
  NameSet idle;
  for (const std::string& dimension : candidates) {
    idle.insert(dimension);
    if (are_needed(idle, rows) || are_needed(idle, good_rows)) idle.erase(dimension);
  }
  std::map<std::string, std::string> by_rest;
  for (const std::string& row : good_rows) by_rest[without(idle, row)] = row;
  std::map<std::string, std::string> renamed;
  for (const std::string& row : rows) {
    const auto old = by_rest.find(without(idle, row));
    if (old != by_rest.end() && old->second != row) renamed[row] = old->second;
  }
  return renamed;
}

Doubts doubt_less_evidence(const JobRecord& job, const JobRecord& good) {
  Doubts doubts;
  const auto doubt = [&](const std::string& what, const std::string& detail = "") {
    doubts.push_back(
        {DoubtKind::less_evidence, printable_line(fmt::format("{} than in its last good run, job {}{}{}", what, good.id,
                                                              detail.empty() ? "" : ": ", detail),
                                                  1000)});
  };
  const auto compare = [&](std::string_view things, int64_t now, int64_t before, const std::string& detail = "") {
    if (now < before) doubt(fmt::format("fewer {}", things), fmt::format("{}, not {}{}", now, before, detail));
  };
  const auto executed = executed_tests(job, job.spec.checks);
  const bool has_moved = shard_setting(job.spec, kShardPlanVariable) != shard_setting(good.spec, kShardPlanVariable);
  if (has_moved && (follows_its_plan(job) || follows_its_plan(good))) {
    // The plan has the cases that all the shards executed last.
    compare("test cases were executed", std::ssize(executed), std::ssize(planned_cases(job.spec, true)));
  } else {
    const auto before = executed_tests(good, job.spec.checks);
    std::vector<std::string> gone;
    std::ranges::set_difference(before, executed, std::back_inserter(gone));
    compare("test cases were executed", std::ssize(executed), std::ssize(before), "; missing: " + first_few(gone));
  }
  if (job.spec.where.processes == good.spec.where.processes && job.coverage.ranks > 0) {
    compare("hosts gave metrics", job.coverage.hosts, good.coverage.hosts);
    if (job.coverage.hosts >= good.coverage.hosts)
      compare("ranks gave metrics", job.coverage.ranks, good.coverage.ranks);
  }
  const NameSet rows = result_rows(job);
  NameSet lost = result_rows(good);
  for (const std::string& row : rows) lost.erase(row);
  for (const auto& [row, old] : renamed_rows(job, good)) lost.erase(old);
  if (!lost.empty() && !rows.empty() && job.spec.checks.dimensions == good.spec.checks.dimensions)
    doubt("other or fewer result rows came", "missing: " + first_few(lost));

  // A resumed attempt logs only the later steps, and a log that goes by the clock has a few more or fewer.
  constexpr double kLeastShare = 0.95;
  const bool same_length = job.spec.checks.steps == good.spec.checks.steps && job.attempts.size() <= 1;
  const auto counts = point_counts(job);
  std::vector<std::string> missing;
  std::vector<std::string> shorter;
  for (const auto& [name, before] : point_counts(good)) {
    const auto now = counts.find(name);
    if (now == counts.end()) {
      if (!is_row(name) || rows.contains(name.substr(row_start(name)))) missing.push_back(name);
    } else if (same_length && static_cast<double>(now->second) < kLeastShare * static_cast<double>(before)) {
      shorter.push_back(fmt::format("{} has {}, not {}", name, now->second, before));
    }
  }
  if (!missing.empty()) doubt("fewer metrics came", "missing: " + first_few(missing));
  if (!shorter.empty() && doubts.empty()) doubt("fewer points came", first_few(shorter));
  return doubts;
}

bool should_leave_the_same(const JobSpec& one, const JobSpec& other) {
  const auto demands = [](const JobSpec& spec) {
    return std::tie(spec.where.processes, spec.checks.steps, spec.checks.metrics, spec.checks.collect.exclude,
                    spec.checks.dimensions, spec.checks.formats);
  };
  return demands(one) == demands(other) && shown_run(one) == shown_run(other) && shown_setup(one) == shown_setup(other);
}

std::vector<std::string> unsteady_dimensions(std::span<const JobRecord* const> runs) {
  std::map<std::string, size_t> runs_with_new_values;
  NameSet earlier_parts;
  for (const JobRecord* run : runs) {
    const NameSet rows = result_rows(*run);
    const NameSet parts = parts_of_rows(rows);
    std::map<std::string, bool> all_new;
    for (const std::string& part : parts)
      all_new.emplace(axis_of(part), true).first->second &= earlier_parts.insert(part).second;
    for (const auto& [dimension, is_new] : all_new)
      runs_with_new_values[dimension] += is_new && !are_needed({dimension}, rows);
  }
  std::vector<std::string> unsteady;
  for (const auto& [dimension, count] : runs_with_new_values) {
    if (count == runs.size()) unsteady.push_back(dimension);
  }
  return unsteady;
}

}  // namespace shakedown::judge
