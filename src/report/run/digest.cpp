#include "report/run/digest.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "base/escape.h"
#include "base/hash.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/broken_groups.h"
#include "model/compile_only.h"
#include "model/failure.h"
#include "model/green.h"
#include "report/run/fit.h"
#include "report/run/interruptions.h"
#include "report/run/remarks.h"
#include "report/run/wording.h"

namespace shakedown::report {
namespace {

// Log lines that differ only in times, ids and sizes count as the same. A missed expectation is all in its numbers.
std::string failure_key(const JobRecord& job) {
  std::string key = fmt::format("{} {}", name_of(*job.verdict), job.quarantined);
  // Their reasons name other jobs, whose own failures are shown.
  if (job.verdict == Verdict::skipped) return key + job.spec.test;
  for (const Remark& remark : explain_job(job, job.test_cases.size() + job.changed.size() + 100)) {
    key += '\n' + join(remark.lines, "\n");
  }
  if (!job.failure) return sha256_hex(key);
  key += '\n' + fingerprint(*job.failure);
  if (job.failure->cause == Cause::expectation || job.failure->cause == Cause::incomplete) {
    for (const Citation& citation : job.failure->evidence) key += '\n' + citation.text;
  }
  return sha256_hex(key);
}

// An axis says nothing of the cause unless some job that has it passed.
JobTraits traits_of(const JobRecord& job, const std::set<std::string_view>& telling_axes) {
  JobTraits traits{.broke = !is_green(job), .changed = job.changed};
  traits.axes = {{"test", job.spec.test}, {"stack", job.spec.work.stack.name}, {"target", job.spec.where.target.name}};
  for (const AxisValue& each : job.spec.matrix) {
    if (each.in_name && telling_axes.contains(each.axis)) traits.axes[each.axis] = each.value;
  }
  return traits;
}

std::string changes_in_brief(const std::vector<Change>& changes) {
  constexpr size_t kMostChanges = 4;
  std::vector<std::string> parts;
  for (size_t i = 0; i < std::min(kMostChanges, changes.size()); ++i) parts.push_back(change_text(changes[i]));
  if (changes.size() > kMostChanges) parts.push_back(fmt::format("and {} more", changes.size() - kMostChanges));
  return join(parts, "; ");
}

// Pairs of kind and text.
std::vector<std::pair<std::string, std::string>> notices_of(const JobRecord& job) {
  std::vector<std::pair<std::string, std::string>> notices;
  notices.reserve(job.doubts.size() + job.warnings.size());
  // A failure cites the doubts that caused it.
  if (!job.failure || job.failure->cause != Cause::doubt) {
    for (const Doubt& doubt : job.doubts) notices.emplace_back("doubt", doubt_text(doubt));
  }
  if (job.spec.work.compile_only) notices.emplace_back("not checked", join(job.spec.checks.not_made, ", "));
  for (const std::string& warning : job.warnings) notices.emplace_back("warning", warning);
  if (!job.provenance.changed_during_job.empty()) {
    notices.emplace_back("changed during the job", changes_in_brief(job.provenance.changed_during_job));
  }
  for (const TestCaseRecord& each : job.test_cases) {
    if (each.flaky) notices.emplace_back("flaky test case", each.name);
  }
  for (size_t i = 0; i + 1 < job.attempts.size(); ++i) {
    const auto& failure = job.attempts[i].failure;
    if (failure && !is_planned(*failure)) notices.emplace_back("retried", failure_text(*failure));
  }
  for (const std::string& line : interruption_lines(job)) notices.emplace_back("interrupted", line);
  if (!is_green(job)) return notices;
  // For the other jobs, these stand with the failure.
  for (const std::string& note : job.history_notes) notices.emplace_back("history", note);
  if (!job.changed.empty()) notices.emplace_back("changed", changes_in_brief(job.changed));
  for (const Remark& remark : explain_job(job, 1)) {
    if (remark.label == "diff" || remark.label == "approved") notices.emplace_back(remark.label, remark.lines.front());
    if (remark.label == "quarantine" && job.quarantined)
      notices.emplace_back("passed in quarantine", remark.lines.front());
  }
  return notices;
}

}  // namespace

std::vector<JobList> group_failures(const RunRecord& run) {
  std::vector<JobList> groups;
  std::unordered_map<std::string, size_t> places;
  for (const JobRecord& job : run.jobs) {
    if (!job.verdict || is_green(job)) continue;
    const auto [place, added] = places.try_emplace(failure_key(job), groups.size());
    if (added) groups.emplace_back();
    groups[place->second].push_back(&job);
  }
  sort_by(groups, [](const JobList& group) { return state_of(*group.front()); });
  return groups;
}

std::string remaining_failures(const std::vector<JobList>& groups, size_t first) {
  std::map<std::pair<JobState, std::string_view>, size_t> counts;
  for (size_t i = first; i < groups.size(); ++i) {
    const JobRecord& job = *groups[i].front();
    counts[{state_of(job), job.failure ? name_of(job.failure->cause) : ""}] += groups[i].size();
  }
  std::vector<std::string> parts;
  for (const auto& [kind, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(kind.first)));
    if (!kind.second.empty()) parts.back() += fmt::format(" ({})", kind.second);
  }
  return join(parts, ", ");
}

std::vector<std::string> failure_patterns(const RunRecord& run) {
  constexpr size_t kMostPatterns = 5;
  constexpr size_t kLongestPattern = 600;
  const Tally tally = tally_of(run);
  if (tally.count(JobState::failed) + tally.count(JobState::regressed) < 2 || tally.count(JobState::passed) == 0)
    return {};
  std::set<std::string_view> telling_axes;
  std::set<std::string_view> tests_with_a_pass;
  for (const JobRecord& job : run.jobs) {
    if (!is_green(job)) continue;
    tests_with_a_pass.insert(job.spec.test);
    for (const AxisValue& each : job.spec.matrix) telling_axes.insert(each.axis);
  }
  std::vector<JobTraits> traits;
  for (const JobRecord& job : run.jobs) {
    const JobState state = state_of(job);
    if (state <= JobState::regressed || state == JobState::passed) traits.push_back(traits_of(job, telling_axes));
  }
  std::vector<std::string> patterns;
  for (const BrokenGroup& group : group_broken_jobs(traits)) {
    if (patterns.size() == kMostPatterns) break;
    // That one test broke everywhere is plain from the matrix.
    const std::string& test = traits[group.jobs.front()].axes["test"];
    const bool one_test = std::ranges::all_of(group.jobs, [&](size_t job) { return traits[job].axes["test"] == test; });
    if (one_test && !tests_with_a_pass.contains(test) && group.changed.empty()) continue;
    std::string text = fmt::format("{} jobs broke, {}.", group.jobs.size(), group.summary);
    if (!group.changed.empty()) text += " Changed for all of them: " + changes_in_brief(group.changed);
    patterns.push_back(printable_line(text, kLongestPattern));
  }
  return patterns;
}

std::vector<Notice> gather_notices(const RunRecord& run) {
  constexpr size_t kLongestNotice = 1000;
  // Doubts first, and then by a notice's place within its kind, and the kind.
  std::map<std::tuple<bool, size_t, std::string>, Notice> ordered;
  std::map<std::string, std::unordered_map<std::string, size_t>> places;
  for (const JobRecord& job : run.jobs) {
    for (const auto& [kind, text] : notices_of(job)) {
      auto& of_kind = places[kind];
      const size_t place = of_kind.try_emplace(text, of_kind.size()).first->second;
      Notice& notice = ordered[{kind != "doubt", place, kind}];
      if (notice.jobs.empty()) notice = {kind, printable_line(text, kLongestNotice), {}};
      if (notice.jobs.empty() || notice.jobs.back() != &job) notice.jobs.push_back(&job);
    }
  }
  std::vector<Notice> notices;
  for (const FitLimit& limit : fit_limits(run))
    notices.push_back({"memory", printable_line(fit_text(limit)), {limit.fits}});
  for (auto& [place, notice] : ordered) notices.push_back(std::move(notice));
  return notices;
}

MetricTable headline_metrics(const RunRecord& run, size_t most_metrics, size_t most_jobs) {
  constexpr auto kCanonical = std::to_array<std::string_view>(
      {"loss", "step_time", "tflops_per_device", "tokens_per_second_per_device", "tokens_per_second", "bus_bandwidth",
       "device_memory", "flops_per_step", "collective_bytes", kStepTimeEstimate});
  constexpr size_t kAlwaysFirst = 2;
  // Loss and step time, then what the suite asks about, then the other canonical metrics.
  std::map<std::string, size_t> ranks;
  for (const JobRecord& job : run.jobs) {
    for (const MetricRecord& each : job.metrics) {
      const std::string& name = each.metric.name;
      const size_t place = std::ranges::find(kCanonical, name) - kCanonical.begin();
      const bool asked = job.spec.checks.expect.contains(name) || job.spec.checks.metrics.contains(name);
      if (!asked && place == kCanonical.size()) continue;
      const size_t rank = place < kAlwaysFirst || asked ? place : kCanonical.size() + place;
      size_t& best = ranks.try_emplace(name, rank).first->second;
      best = std::min(best, rank);
    }
  }
  MetricTable table;
  for (const auto& [name, rank] : ranks) table.metrics.push_back(name);
  sort_by(table.metrics, [&](const std::string& name) { return ranks[name]; });
  table.metrics.resize(std::min(table.metrics.size(), most_metrics));
  JobList measured;
  for (const JobRecord& job : run.jobs) {
    const auto has = [&](const std::string& name) { return find_metric(job, name) != nullptr; };
    if (std::ranges::any_of(table.metrics, has)) measured.push_back(&job);
  }
  table.jobs = most_pressing(measured, most_jobs);
  table.jobs_left_out = measured.size() - table.jobs.size();
  return table;
}

std::string metric_cell(const JobRecord& job, const std::string& metric) {
  const MetricRecord* found = find_metric(job, metric);
  if (found == nullptr) return "";
  const std::string shift = metric == kStepTimeEstimate ? found->metric.source.text : baseline_shift(*found);
  return metric_text(metric, found->metric.value) + (found->metric.guessed_by.empty() ? "" : " (guessed)") +
         (shift.empty() ? "" : " (" + shift + ")");
}

JobList most_pressing(JobList jobs, size_t most) {
  if (jobs.size() <= most) return jobs;
  sort_by(jobs, [](const JobRecord* job) { return state_of(*job); });
  jobs.resize(most);
  std::ranges::sort(jobs);  // they point into one vector, so this is the run's order
  return jobs;
}

}  // namespace shakedown::report
