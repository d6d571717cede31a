#include "github/issues/problems.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "base/escape.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "model/compile_only.h"
#include "model/credentials.h"
#include "model/failure.h"
#include "model/green.h"
#include "report/run/remarks.h"
#include "report/run/wording.h"

namespace shakedown::github {
namespace {

std::string cause_of(const JobRecord& job) {
  return std::string(job.failure ? name_of(job.failure->cause) : name_of(*job.verdict));
}

// Whether its evidence is an error message, which would be the same in another test with the same fault.
bool has_telling_message(const JobRecord& job) {
  if (!job.failure || job.failure->evidence.empty()) return false;
  const Cause cause = job.failure->cause;
  return job.failure->blame() == Blame::stack || cause == Cause::exception || cause == Cause::bad_config ||
         cause == Cause::checkpoint_mismatch;
}

std::string key_of(const JobRecord& job) {
  const std::string what = job.verdict == Verdict::infra ? "target " + job.spec.where.target.name
                           : has_telling_message(job)    ? fingerprint(*job.failure)
                                                         : "test " + job.spec.test;
  const std::string mode(job.spec.work.compile_only ? kCompileOnlyPrefix : "");
  return fmt::format("{}-{}", cause_of(job), sha256_hex(mode + what).substr(0, 12));
}

std::string title_of(const JobRecord& job) {
  if (job.verdict == Verdict::infra)
    return fmt::format("Infrastructure: {} on target {}", cause_of(job), job.spec.where.target.name);
  if (!job.failure) return fmt::format("{} has regressed", job.spec.test);
  if (!has_telling_message(job)) return fmt::format("{} fails: {}", job.spec.test, cause_of(job));
  return fmt::format("{}: {}", cause_of(job), printable_line(trim(job.failure->evidence.front().text), 100));
}

std::string explanation_of(const JobRecord& job) {
  constexpr size_t kMostLines = 15;
  constexpr size_t kMostBytes = 20'000;
  std::string text =
      fmt::format("**{}** {}\n", escape_markdown(printable_line(job.spec.name)), report::job_headline(job));
  report::Remarks remarks = report::verdict_remarks(job, kMostLines);
  remarks.push_back({"rerun", {report::RerunCommand({}).of(job)}, true});
  for (report::Remark& remark : remarks) {
    for (std::string& line : remark.lines) line = printable_line(line);
    const std::string part = report::remark_markdown(remark);
    if (text.size() + part.size() <= kMostBytes) text += part;
  }
  return text;
}

std::string key_of_schedule(const std::string& schedule) {
  return fmt::format("{}-{}", kNoRunCause, sha256_hex(schedule).substr(0, 12));
}

void note_schedule_ran(Problems& problems, const RunRecord& run, std::set<std::string>& passed) {
  const std::string schedule = run.options.schedule();
  if (schedule.empty()) return;
  const auto problem = problems.find(key_of_schedule(schedule));
  if (problem == problems.end()) return;
  std::erase_if(problem->second.jobs, [&](const auto& entry) { return entry.second.run < run.id; });
  passed.insert(series_of_schedule(schedule));
}

// The jobs that a skipped job outside quarantine needs, also by way of other skipped jobs.
std::set<JobId> needs_of_skipped_jobs(const RunRecord& run) {
  std::set<JobId> needs;
  for (const JobRecord& job : run.jobs | std::views::reverse) {
    if (job.verdict == Verdict::skipped && (!job.quarantined || needs.contains(job.id)))
      needs.insert(job.needs.begin(), job.needs.end());
  }
  return needs;
}

// A message may differ from night to night, and that must not open an issue each time.
std::string key_for(const Problems& problems, const JobRecord& job, const std::string& series) {
  for (const auto& [key, problem] : problems) {
    if (problem.cause == cause_of(job) && problem.jobs.contains(series)) return key;
  }
  return key_of(job);
}

bool is_news(const Problems& problems, const std::string& series, RunId run) {
  return std::ranges::none_of(problems, [&](const auto& entry) {
    const auto known = entry.second.jobs.find(series);
    return known != entry.second.jobs.end() && known->second.run > run;
  });
}

// Removes the problems that have no job left.
std::vector<ProblemChange> changes_since(const Problems& before, Problems& problems,
                                         const std::set<std::string>& passed) {
  std::vector<ProblemChange> changes;
  for (const auto& [key, problem] : problems) {
    const auto old = before.find(key);
    if (old == before.end()) {
      changes.push_back({ProblemChange::Kind::opened, key, problem});
    } else if (problem.jobs.empty()) {
      const bool recovered =
          std::ranges::all_of(old->second.jobs, [&](const auto& job) { return passed.contains(job.first); });
      changes.push_back({recovered ? ProblemChange::Kind::recovered : ProblemChange::Kind::gone, key, old->second});
    } else if (Json(problem) != Json(old->second)) {
      const auto same_job = [](const auto& one, const auto& other) { return one.first == other.first; };
      const bool same_jobs = std::ranges::equal(problem.jobs, old->second.jobs, same_job);
      changes.push_back({same_jobs ? ProblemChange::Kind::continued : ProblemChange::Kind::spread, key, problem});
    }
  }
  std::erase_if(problems, [](const auto& entry) { return entry.second.jobs.empty(); });
  return changes;
}

}  // namespace

std::vector<ProblemChange> record_run(Problems& problems, const RunRecord& run) {
  const Problems before = problems;
  std::set<std::string> passed;
  std::set<std::string> explained;
  const std::set<JobId> blocking = needs_of_skipped_jobs(run);
  if (run.options.as<Rerun>() == nullptr) note_schedule_ran(problems, run, passed);
  for (const JobRecord& job : run.jobs) {
    const std::string series = series_of(job.spec);
    const bool infra = job.verdict == Verdict::infra;
    if (!is_green(job) && !is_broken(job.verdict) && !infra) continue;
    if (!is_news(before, series, run.id)) continue;
    if (is_green(job)) passed.insert(series);
    const std::string key = is_green(job) ? "" : key_for(before, job, series);
    const bool excused = job.quarantined && !blocking.contains(job.id);
    if (excused && !key.empty() && !(before.contains(key) && before.at(key).jobs.contains(series))) continue;
    for (auto& [other, problem] : problems) {
      if (other != key && (problem.infra || !infra)) problem.jobs.erase(series);
    }
    if (key.empty()) continue;
    Problem& problem =
        problems
            .try_emplace(key, Problem{cause_of(job), infra,
                                      (job.spec.work.compile_only ? "Compile only: " : "") + title_of(job)})
            .first->second;
    if (explained.insert(key).second) {
      problem.explanation = explanation_of(job);
      if (job.purpose == Purpose::outdated)
        problem.explanation += "\nThis rerun does not count, but it broke at the commit where the job last passed.\n";
      if (job.quarantined && !excused)
        problem.explanation += "\nIt is in quarantine, but jobs outside quarantine need it, and were skipped.\n";
    }
    BrokenJob& broken = problem.jobs.try_emplace(series, BrokenJob{.since = format_date(run.started)}).first->second;
    broken = {history_name(job.spec), job.spec.owner, broken.since, run.id, broken.times + 1};
  }
  return changes_since(before, problems, passed);
}

std::string series_of_schedule(const std::string& schedule) { return "schedule " + schedule; }

std::vector<ProblemChange> record_no_run(Problems& problems, const store::Firing& firing, RunId latest_run) {
  const Problems before = problems;
  const std::string series = series_of_schedule(firing.schedule);
  Problem& problem = problems[key_of_schedule(firing.schedule)];
  problem.cause = kNoRunCause;
  problem.title = "Scheduled tests did not run: " + firing.schedule;
  problem.explanation = fmt::format("No run at {} ({}):\n\n{}", format_time(firing.due), name_of(firing.outcome),
                                    markdown_code_block(printable_line(without_credentials(firing.detail), 2000)));
  BrokenJob& broken =
      problem.jobs.try_emplace(series, BrokenJob{.name = series, .since = format_date(firing.due)}).first->second;
  broken.run = latest_run;
  broken.times += static_cast<int>(firing.times);
  return changes_since(before, problems, {});
}

std::vector<ProblemChange> keep_only(Problems& problems, const std::set<std::string>& series) {
  const Problems before = problems;
  for (auto& [key, problem] : problems)
    std::erase_if(problem.jobs, [&](const auto& job) { return !series.contains(job.first); });
  return changes_since(before, problems, {});
}

SHAKEDOWN_JSON(BrokenJob, name, owner, since, run, times)
SHAKEDOWN_JSON(Problem, cause, infra, title, explanation, jobs)

}  // namespace shakedown::github
