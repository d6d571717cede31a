#include "judge/attempt.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "judge/doubts.h"
#include "model/metric_kinds.h"
#include "model/names.h"
#include "model/roles.h"
#include "model/stack/version.h"

namespace shakedown::judge {
namespace {

using Finding = std::optional<Failure>;

constexpr size_t kMostCited = 5;

Finding check_loss(const Measurements& measured) {
  if (!measured.non_finite_loss) return std::nullopt;
  return Failure{
      .cause = Cause::non_finite_loss,
      .host = measured.non_finite_loss->host,
      .hint = "The loss became NaN or infinite. Look at the learning rate, the precision and the batch at that step.",
      .evidence = {measured.non_finite_loss->citation}};
}

// What the host has instead of what `verify` asks for, if it does not satisfy that.
std::optional<std::string> mismatch(const protocol::ObservedStack& observed, const std::string& name,
                                    const std::string& wanted) {
  const auto package = observed.packages.find(normalize_name(name));
  const std::string found = name == "python"                     ? observed.python
                            : package != observed.packages.end() ? package->second
                                                                 : "";
  if (found.empty()) return fmt::format("{} is not installed", name);
  const auto specifiers = SpecifierSet::parse(wanted);
  if (specifiers && specifiers->contains(found)) return std::nullopt;
  return fmt::format("{} is {}", name, found);
}

const StackSpec& stack_of_host(const JobSpec& job, int host) {
  const Role* role = find_role(job, host);
  return role != nullptr && role->stack ? *role->stack : job.work.stack;
}

Finding check_stack_is_as_asked(const JobSpec& job, const AttemptFacts& facts) {
  std::string stack;
  Failure failure{.cause = Cause::version_conflict};
  size_t wrong_hosts = 0;
  for (int host = 0; host < std::ssize(facts.stacks); ++host) {
    if (facts.stacks[host] == nullptr) continue;
    bool wrong = false;
    for (const auto& [name, wanted] : stack_of_host(job, host).verify) {
      const auto found = mismatch(*facts.stacks[host], name, wanted);
      if (!found) continue;
      wrong = true;
      stack = stack_of_host(job, host).name;
      const std::string text = fmt::format("{}, but `verify` wants {}", *found, wanted);
      if (failure.evidence.size() < kMostCited) failure.evidence.push_back({protocol::result_name(host), 0, text});
    }
    if (wrong) failure.host = ++wrong_hosts == 1 ? std::optional(host) : std::nullopt;
  }
  if (wrong_hosts == 0) return std::nullopt;
  failure.hint = fmt::format(
      "The job did not run on the stack \"{}\" as it was asked for. Pin the package in the stack, "
      "and see whether the script installs another version.",
      stack);
  return failure;
}

// Triage has had its say. This holds even if it were to miss something.
Finding check_hosts_ended_well(const JobSpec& job, const Circumstances& circumstances) {
  if (!circumstances.reported.empty()) return circumstances.reported.front();
  for (int host = 0; host < job.where.total_hosts(); ++host) {
    const auto* result =
        host < std::ssize(circumstances.hosts) && circumstances.hosts[host] ? &*circumstances.hosts[host] : nullptr;
    if (result != nullptr && result->ended_well()) continue;
    return Failure{.cause = Cause::unknown,
                   .host = host,
                   .hint = "This host did not end well, and its log does not say why.",
                   .evidence = {{protocol::result_name(host), 0,
                                 result != nullptr ? fmt::format("exit status {}", result->status) : "no result"}}};
  }
  return std::nullopt;
}

Finding check_failed_tests(const Measurements& measured, const Checks& checks = {}) {
  Failure failure{.cause = Cause::exception};
  size_t failed = 0;
  for (const auto& report : measured.test_reports) {
    for (const auto& test : report.cases) {
      if (test.outcome != TestOutcome::failed && test.outcome != TestOutcome::error) continue;
      if (checks.quarantine_of(test.name) != nullptr) continue;
      if (test.outcome == TestOutcome::failed) failure.cause = Cause::assertion;
      failure.host = failed == 0 || failure.host == test.place.host ? test.place.host : std::nullopt;
      if (++failed > kMostCited) continue;
      const auto& place = test.place.citation;
      failure.evidence.push_back(
          {place.file, place.line, test.name + ": " + test.message.substr(0, test.message.find('\n'))});
    }
  }
  failure.hint = fmt::format("{} of the JUnit report did not pass.", count_of(failed, "test"));
  return failed > 0 ? Finding(failure) : std::nullopt;
}

Finding check_tests_ran(const Measurements& measured) {
  for (const auto& report : measured.test_reports) {
    const bool any_ran =
        std::ranges::any_of(report.cases, [](const auto& test) { return test.outcome != TestOutcome::skipped; });
    if (any_ran && !report.damaged) continue;
    const std::string text = report.damaged ? "the report is damaged or cut off"
                                            : fmt::format("no test was executed; {} skipped", report.cases.size());
    return Failure{.cause = Cause::incomplete,
                   .host = report.place.host,
                   .hint = report.damaged
                               ? "The JUnit report cannot be read whole, so the tests' results are not known."
                               : "The JUnit report has no executed test. Check what is selected and what is skipped.",
                   .evidence = {{report.place.citation.file, report.place.citation.line, text}}};
  }
  return std::nullopt;
}

Finding check_steps(const JobSpec& job, const Measurements& measured) {
  if (!job.checks.steps || job.work.compile_only) return std::nullopt;
  if (measured.trainings.empty()) {
    return Failure{
        .cause = Cause::incomplete,
        .hint = fmt::format("The test promises {}, but the output shows none. If it trains, print its steps in a "
                            "known format, or add a pattern under `metrics`.",
                            count_of(*job.checks.steps, "step")),
        .evidence = {{protocol::log_name(0), 0, "no training step was found in any log or output file"}}};
  }
  for (size_t i = 0; i < measured.trainings.size(); ++i) {
    const Training& training = measured.trainings[i];
    if (training.steps >= *job.checks.steps) continue;
    const std::string which =
        measured.trainings.size() > 1 ? fmt::format("Training {} of {}", i + 1, measured.trainings.size()) : "Training";
    return Failure{.cause = Cause::incomplete,
                   .hint = fmt::format("{} stopped after {} of {}, although every host exited with status 0.", which,
                                       training.steps, count_of(*job.checks.steps, "step")),
                   .evidence = {training.last_step}};
  }
  return std::nullopt;
}

Finding check_metrics_exist(const JobSpec& job, const std::vector<Metric>& metrics) {
  std::vector<std::string> wanted;
  wanted.reserve(job.checks.expect.size() + job.checks.metrics.size());
  for (const auto& [name, bounds] : job.checks.expect) wanted.push_back(name);
  for (const auto& [name, rule] : job.checks.metrics) {
    if (!rule.pattern.empty() || !rule.formula.empty()) wanted.push_back(name);
  }
  for (const std::string& name : wanted) {
    if (std::ranges::any_of(metrics, [&](const Metric& metric) { return covers_metric(name, metric.name); })) continue;
    std::vector<std::string> found;
    found.reserve(metrics.size());
    for (const Metric& metric : metrics) found.push_back(metric.name);
    const auto rule = job.checks.metrics.find(name);
    if (rule != job.checks.metrics.end() && !rule->second.formula.empty()) {
      return Failure{
          .cause = Cause::missing_metric,
          .hint = fmt::format(
              "The output lacks a metric or a row that the formula of \"{}\" needs, or the formula gives no number.",
              name),
          .evidence = {{protocol::log_name(0), 0, "no value for " + rule->second.formula}}};
    }
    const bool has_pattern = rule != job.checks.metrics.end() && !rule->second.pattern.empty();
    return Failure{.cause = Cause::missing_metric,
                   .hint = fmt::format("The output has no metric \"{}\"{}", name,
                                       has_pattern ? ". Check its pattern." : suggest(name, found)),
                   .evidence = {{protocol::log_name(0), 0,
                                 has_pattern ? "no line gives a number for " + rule->second.pattern
                                             : "no log or output file has " + name}}};
  }
  return std::nullopt;
}

Finding check_bounds(const JobSpec& job, const std::vector<Metric>& metrics) {
  Failure failure{.cause = Cause::expectation};
  std::vector<std::string> misses;
  std::set<std::string> risen;
  for (const Metric& metric : metrics) {
    for (const auto& [name, bounds] : bounds_on(metric.name, job.checks.expect, job.checks.metrics)) {
      const bool low = bounds.is_below(metric.value);
      // Bandwidth rises with the size of a message, so a bare minimum holds from the first size that reaches it.
      const bool is_size =
          !is_row(name) && metric_kind(metric.name) == "bus_bandwidth" && contains(metric.name, "[size=");
      const std::string table = metric.name.substr(0, row_start(metric.name));
      if (is_size && !low) risen.insert(table);
      if (!bounds.is_broken_by(metric.value) || (is_size && low && !risen.contains(table))) continue;
      misses.push_back(fmt::format("{} is {:.10g}, but must be at {} {:.10g}.", metric.name, metric.value,
                                   low ? "least" : "most", low ? *bounds.min : *bounds.max));
      if (misses.size() > kMostCited) break;
      failure.evidence.push_back(metric.source);
      if (metric.source.text.empty()) failure.evidence.back().text = misses.back();
      break;
    }
  }
  if (const size_t count = misses.size(); count > kMostCited) {
    misses.resize(kMostCited);
    misses.push_back(fmt::format("{} more miss their bounds.", count - kMostCited));
  }
  failure.hint = join(misses, " ");
  return misses.empty() ? std::nullopt : Finding(failure);
}

}  // namespace

std::optional<Failure> judge_results(const Measurements& measured) {
  if (auto failure = check_loss(measured)) return failure;
  if (auto failure = check_failed_tests(measured)) return failure;
  return check_tests_ran(measured);
}

std::optional<Failure> judge_attempt(const JobSpec& job, const AttemptFacts& facts) {
  const Measurements& measured = facts.measurements;
  const Failure& triaged = facts.triaged;
  // First, since a retry could resume from a checkpoint and hide it.
  if (auto failure = check_loss(measured)) return triaged.cause == Cause::non_finite_loss ? triaged : failure;
  if (triaged.blame() == Blame::infra) return triaged;
  if (auto failure = check_stack_is_as_asked(job, facts)) return failure;
  const bool says_little =
      triaged.cause == Cause::none || triaged.cause == Cause::unknown || triaged.cause == Cause::assertion;
  if (says_little) {
    if (auto failure = check_failed_tests(measured, job.checks)) return failure;
    if (auto failure = check_tests_ran(measured)) return failure;
  }
  if (triaged.cause != Cause::none) return triaged;
  if (auto failure = check_hosts_ended_well(job, facts.circumstances)) return failure;
  if (auto failure = check_steps(job, measured)) return failure;
  if (auto failure = check_metrics_exist(job, measured.metrics)) return failure;
  if (auto failure = check_bounds(job, measured.metrics)) return failure;
  return judge_doubts(measured.doubts, job.checks);
}

}  // namespace shakedown::judge
