#include "engine/approvals/facts.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/hash.h"
#include "engine/history/baselines.h"

namespace shakedown::engine {
namespace {

std::string digest_of_differences(const Comparison& comparison) {
  std::string text = comparison.program_digest;
  for (const ComparedProgram& program : comparison.hlo->programs) {
    for (const HloDifference& difference : program.comparison.differences) text += '\n' + difference.what;
  }
  return sha256_hex(text).substr(0, 16);
}

// Of a long curve, each stretch's lowest value at its first step and its highest at its last. Unlike the peaks' own
// steps, these are the same for a rerun, and a new spike still shows.
Curve envelope_of(const Curve& curve) {
  constexpr size_t kStretches = 500;
  if (curve.size() <= 2 * kStretches) return curve;
  Curve edges;
  edges.reserve(2 * kStretches);
  for (size_t i = 0; i < kStretches; ++i) {
    const size_t first = i * curve.size() / kStretches;
    const auto stretch = std::span(curve).subspan(first, (i + 1) * curve.size() / kStretches - first);
    const auto [lowest, highest] = std::ranges::minmax(stretch, {}, &Point::value);
    edges.push_back({stretch.front().step, lowest.value});
    edges.push_back({stretch.back().step, highest.value});
  }
  return edges;
}

// False if what it shows cannot be approved.
bool add_part(const Comparison& comparison, const Comparison::Part& part, ChangeFacts& facts) {
  if (part.verdict <= Sameness::equivalent) return true;
  const auto check = std::ranges::find(comparison.allowances, part.name, &AllowanceCheck::metric);
  if (check != comparison.allowances.end()) {
    facts.changes[part.name] = std::clamp(check->change, -1e9, 1e9);
    return part.verdict == Sameness::different || check->unsettled;
  }
  if (part.verdict == Sameness::unknown) return false;
  if (part.name == "hlo") facts.exact["hlo"] = digest_of_differences(comparison);
  if (part.name == "resume") facts.exact["resume"] = without_particulars(part.reason);
  if (part.name == "arrays") return !(facts.exact["arrays"] = comparison.arrays->digest).empty();
  if (part.name != "loss") return true;
  facts.loss = envelope_of(comparison.loss->curves[1]);
  facts.loss_tolerance = comparison.loss->tolerance;
  return std::isfinite(comparison.loss->largest_difference);
}

double relative_shift(double before, double after) { return (after - before) / std::abs(before); }

// NaN if no run has it.
double mean_over(const std::vector<JobRecord>& runs, const std::string& name) {
  double sum = 0;
  double count = 0;
  for (const JobRecord& run : runs) {
    const Metric* metric = find_metric(run, name);
    sum += metric != nullptr ? metric->value : 0;
    count += metric != nullptr ? 1 : 0;
  }
  return sum / count;
}

}  // namespace

bool passed_by_itself(const JobRecord& job) {
  return !job.attempts.empty() && job.attempts.back().ended && !job.attempts.back().failure &&
         (!job.failure || job.failure->cause == Cause::doubt);
}

std::optional<ChangeFacts> facts_of(const Comparison& comparison) {
  if (!comparison.obstacle.empty()) return std::nullopt;
  ChangeFacts facts;
  for (const Comparison::Part& part : comparison.counted_parts()) {
    if (!add_part(comparison, part, facts)) return std::nullopt;
  }
  for (const SpeedChange& change : comparison.speed) {
    if (change.undecided || (change.counts && change.finding == SpeedChange::Finding::worse))
      facts.changes[change.metric] = change.change;
  }
  for (const ComparedDoubt& each : comparison.doubts) {
    if (!each.bears) continue;
    if (each.doubt.kind != DoubtKind::less_evidence) return std::nullopt;
    facts.lost_evidence.push_back(without_job_ids(each.doubt.text));
  }
  const bool shows_nothing = ChangeFacts().covers(facts);
  return shows_nothing && comparison.verdict() > Sameness::equivalent ? std::nullopt : std::optional(facts);
}

void add_shifts(const std::array<std::vector<JobRecord>, 2>& sides, ChangeFacts& facts) {
  const JobRecord& job = sides[1][0];
  for (const MetricRecord& each : job.metrics) {
    const double shift = relative_shift(mean_over(sides[0], each.metric.name), mean_over(sides[1], each.metric.name));
    if (std::isfinite(shift) && regression_rule_of(job.spec, each.metric.name)) facts.shifts[each.metric.name] = shift;
  }
}

void add_own_facts(const JobRecord& job, ChangeFacts& facts) {
  for (const MetricRecord& each : job.metrics) {
    const auto rule = regression_rule_of(job.spec, each.metric.name);
    if (!rule || !std::isfinite(each.metric.value)) continue;
    if (rule->exact) facts.levels[each.metric.name] = each.metric.value;
    // Only a job that its history holds back has shown the approver how far it is from its baselines.
    const double shift = relative_shift(each.baseline.value_or(0), each.metric.value);
    if (job.reason.empty() || !std::isfinite(shift)) continue;
    double& kept = facts.shifts.try_emplace(each.metric.name, shift).first->second;
    kept = rule->higher_is_better ? std::min(kept, shift) : std::max(kept, shift);
  }
  for (const Doubt& doubt : job.doubts) {
    if (doubt.kind == DoubtKind::less_evidence) facts.lost_evidence.push_back(without_job_ids(doubt.text));
  }
}

}  // namespace shakedown::engine
