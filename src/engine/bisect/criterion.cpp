#include "engine/bisect/criterion.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "engine/history/baselines.h"
#include "engine/history/timeline_rules.h"
#include "judge/triage/triage.h"
#include "model/bisection.h"
#include "model/failure.h"
#include "model/regressed_metrics.h"

namespace shakedown::engine {
namespace {

namespace bisect = judge::bisect;

// Trials run in other folders and other copies of the stack.
std::string wording_of(const Failure& failure) {
  const std::string whole = fingerprint(failure);
  std::string wording;
  for (const std::string_view word : split(whole, ' '))
    wording += contains(word, "/") ? "PATH " : std::string(word) + " ";
  return wording;
}

// For these, the line that shows it depends on where the job happened to be.
bool has_no_wording(Cause cause) {
  using enum Cause;
  return cause == hang || cause == timeout || cause == device_oom || cause == host_oom || cause == non_finite_loss ||
         blame_of(cause) == Blame::infra;
}

struct Candidate {
  std::string metric;
  bisect::Shift shift;
  bool beyond_its_history = false;
  double sigmas = 0;  // by which the bad job is worse; 0 or less if it is not
};

std::optional<Candidate> candidate_for(store::Store& store, const JobRecord& good, const JobRecord& bad,
                                       const std::string& metric, const std::optional<judge::RegressionRule>& rule) {
  const Metric* before = find_metric(good, metric);
  const Metric* after = find_metric(bad, metric);
  if (before == nullptr || after == nullptr || !std::isfinite(before->value) || !std::isfinite(after->value) ||
      before->value == after->value)
    return std::nullopt;
  Candidate candidate{metric, {before->value, after->value}};
  candidate.shift.exact = rule && rule->exact;
  if (!rule || std::abs(after->value - before->value) < rule->least_change) return candidate;
  const judge::RegressionFinding finding =
      judge::judge_metric(*rule, store::History(store).past_of(bad, metric), {&after->value, 1}, 1);
  candidate.beyond_its_history =
      finding.state == judge::MetricState::suspect || finding.state == judge::MetricState::regressed;
  if (finding.known >= judge::kEnoughRuns) candidate.shift.noise = finding.noise;
  // Start-up time and memory, which have a least change, vary far more than rates do.
  const double noise = std::max(candidate.shift.noise, rule->least_change > 0 ? 0.1 : 0.01);
  const double change =
      (after->value - before->value) / std::max(std::min(std::abs(before->value), std::abs(after->value)), 1e-300);
  candidate.sigmas = (rule->higher_is_better ? -change : change) / noise;
  return candidate;
}

Candidate worst_metric(store::Store& store, const JobRecord& good, const JobRecord& bad) {
  // A metric may be further off than these, and yet have been found to be noise when the job was run again.
  const std::set<std::string> regressed = regressed_metrics(bad);
  const auto rank = [&](const Candidate& it) {
    return std::tuple(regressed.contains(it.metric), it.beyond_its_history, it.sigmas);
  };
  const std::optional<JobRecord> good_run = good;
  Candidate worst;
  for (const MetricRecord& each : bad.metrics) {
    auto rule = regression_rule_of(bad.spec, each.metric.name);
    if (rule) rule = in_the_circumstances(*rule, each.metric, bad, good_run);
    const auto candidate = candidate_for(store, good, bad, each.metric.name, rule);
    if (candidate && candidate->sigmas > 0.4 && rank(*candidate) > rank(worst)) worst = *candidate;
  }
  if (worst.metric.empty()) {
    reject(
        "job {} did not fail, and none of its judged metrics is worse than in job {}; give the good job first, or name "
        "a metric with --metric",
        bad.id, good.id);
  }
  return worst;
}

Candidate named_metric(store::Store& store, const JobRecord& good, const JobRecord& bad, const std::string& metric) {
  if (const auto candidate = candidate_for(store, good, bad, metric, regression_rule_of(bad.spec, metric)))
    return *candidate;
  std::vector<std::string> shared;
  for (const MetricRecord& each : bad.metrics) {
    if (find_metric(good, each.metric.name) != nullptr) shared.push_back(each.metric.name);
  }
  if (std::ranges::count(shared, metric) > 0)
    reject("{} is the same in jobs {} and {}, or not finite, so there is nothing to search for", metric, good.id,
           bad.id);
  reject("jobs {} and {} do not both have the metric \"{}\"{}", good.id, bad.id, metric, suggest(metric, shared));
}

}  // namespace

Criterion::Criterion(store::Store& store, const JobRecord& good, const JobRecord& bad, const std::string& metric) {
  for (const JobRecord* job : {&good, &bad}) {
    if (!job->verdict) reject("job {} has not finished", job->id);
    if (job->verdict == Verdict::skipped || job->verdict == Verdict::cancelled)
      reject("job {} was {}, so it shows nothing", job->id, name_of(*job->verdict));
  }
  if (good.spec.work.compile_only != bad.spec.work.compile_only)
    reject("one of jobs {} and {} was only compiled, and the other was run; give two of one kind", good.id, bad.id);
  if (good.failure && metric.empty())
    reject("job {} did not pass ({}), so it cannot be the good job; give the good job first", good.id,
           name_of(good.failure->cause));
  if (bad.failure && metric.empty()) {
    failure_ = *bad.failure;
    by_cause_alone_ = has_no_wording(failure_.cause);
    return;
  }
  const Candidate chosen = metric.empty() ? worst_metric(store, good, bad) : named_metric(store, good, bad, metric);
  metric_ = chosen.metric;
  shift_ = chosen.shift;
}

std::string Criterion::describe() const {
  if (shift_)
    return fmt::format("{} going from {} to {}", metric_, format_number(shift_->good), format_number(shift_->bad));
  return fmt::format("the failure {}{}", name_of(failure_.cause),
                     failure_.evidence.empty() ? "" : " (" + failure_.evidence.front().text + ")");
}

void Criterion::adjust(JobSpec& spec) const {
  spec.checks.quarantine.reset();
  if (shift_) spec.checks.expect.clear();
  if (failure_.blame() == Blame::infra) spec.checks.retries = 0;
}

void Criterion::learn_from_bad_end(const JobRecord& trial) {
  by_cause_alone_ |=
      trial.failure && trial.failure->cause == failure_.cause && wording_of(*trial.failure) != wording_of(failure_);
}

bisect::Trial Criterion::read(const JobRecord& trial) const {
  bisect::Trial result;
  for (const AttemptRecord& attempt : trial.attempts) {
    if (attempt.started && attempt.ended)
      result.host_hours += to_seconds(*attempt.ended - *attempt.started) / 3600 * trial.spec.where.total_hosts();
  }
  const Metric* measured = find_metric(trial, metric_);
  if (!trial.failure) {
    result.outcome = !shift_ || (measured != nullptr && std::isfinite(measured->value)) ? TrialResult::passed
                                                                                        : TrialResult::unusable;
    result.value = measured != nullptr ? measured->value : 0;
  } else if (!shift_ && trial.failure->cause == failure_.cause &&
             (by_cause_alone_ || wording_of(*trial.failure) == wording_of(failure_))) {
    result.outcome = TrialResult::same_failure;
  } else {
    result.outcome = trial.failure->blame() == Blame::infra ? TrialResult::infra : TrialResult::unusable;
  }
  return result;
}

bool Criterion::looks_bad(const bisect::Trial& trial) const {
  if (!shift_ || trial.outcome != TrialResult::passed) return trial.outcome == TrialResult::same_failure;
  const bool positive = shift_->good > 0 && shift_->bad > 0;
  const double middle = positive ? std::sqrt(shift_->good * shift_->bad) : (shift_->good + shift_->bad) / 2;
  return (trial.value > middle) == (shift_->bad > middle);
}

}  // namespace shakedown::engine
