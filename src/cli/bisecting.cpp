#include "cli/bisecting.h"

#include <unistd.h>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "judge/triage/triage.h"
#include "report/history/bisection.h"
#include "report/run/reports.h"
#include "store/history/history.h"

namespace shakedown::cli {
namespace {

using AnswersByJob = std::map<JobId, const judge::bisect::Answer*>;

std::optional<judge::bisect::Answer> bisect_job(Session& session, const JobRecord& job, const std::string& budget) {
  const auto good = store::History(session.services().store()).last_good_job(job);
  if (!good) return std::nullopt;
  engine::BisectRequest request{*good, job.id};
  set_budget(request, budget);
  try {
    engine::Bisection bisection(session.services(), request);
    return drive_bisection(session, bisection);
  } catch (const InputError& error) {
    warn(fmt::format("job {} was not bisected: {}", job.id, error.what()));
    return std::nullopt;
  }
}

void print_run_with_answers(const RunRecord& run, const AnswersByJob& answers, const Common& common) {
  const std::string flags = home_flag_for(run.home);
  if (!common.json) {
    print_run(run, common);
    for (const auto& [job, answer] : answers) {
      if (job == answer->bad_job)
        print("\n" + report::bisection_text(*answer, flags, report::Terminal::of(STDOUT_FILENO)));
    }
    return;
  }
  std::string text;
  report::write_run_json(run, [&](std::string_view piece) { text += piece; });
  Json json = parse_json(text, "the run's report");
  for (Json& job : json["jobs"]) {
    const auto found = answers.find(job["id"].get<JobId>());
    job["bisect"] = found == answers.end() ? Json() : report::bisection_json(*found->second, flags);
  }
  print_json(json);
}

}  // namespace

void check_bisect_flags(bool bisect, const std::string& budget) {
  if (!bisect && !budget.empty()) reject("--budget limits --bisect, so it needs that flag too");
  engine::BisectRequest request;
  set_budget(request, budget);
}

judge::bisect::Answer drive_bisection(Session& session, engine::Bisection& bisection) {
  if (!bisection.has_work()) return bisection.answer();
  engine::OwnedRun owned = bisection.open_run();
  try {
    session.drive(std::move(owned.record), {}, [&](engine::Run& run) { bisection.start(run); });
  } catch (const InputError&) {  // between trials, so nothing is left running
    bisection.close_run();
    throw;
  }
  bisection.close_run();
  return bisection.answer();
}

std::string home_flag_for(const fs::path& home) {
  return fs::weakly_canonical(home) == fs::weakly_canonical(Common().home()) ? ""
                                                                             : " --home " + shell_quote(home.native());
}

void bisect_and_print_run(Session& session, RunRecord& run, const std::string& budget, const Common& common) {
  std::map<std::string, std::optional<judge::bisect::Answer>> by_symptom;
  AnswersByJob answers;
  bool interrupted = std::ranges::count(run.jobs, Verdict::cancelled, &JobRecord::verdict) > 0;
  for (JobRecord& job : run.jobs) {
    const bool broke = job.verdict == Verdict::failed || job.verdict == Verdict::regressed;
    if (!broke || job.quarantined || job.changed.empty() || interrupted) continue;
    std::vector<Change> changes = job.changed;
    std::erase_if(changes, [](const Change& change) { return change.kind >= ChangeKind::machine; });
    const auto [place, fresh] = by_symptom.try_emplace(
        job.spec.test + (job.failure ? judge::fingerprint(*job.failure) : "") + dump_json(changes));
    if (fresh) place->second = bisect_job(session, job, budget);
    if (!place->second) continue;
    interrupted = place->second->interrupted;
    answers[job.id] = &*place->second;
    std::erase_if(job.history_notes, [](const std::string& note) { return contains(note, "bisect "); });
    job.history_notes.push_back(report::bisection_in_brief(*place->second));
    session.services().store().save_result(job);
  }
  if (!answers.empty()) report::write_reports(run);
  print_run_with_answers(run, answers, common);
}

}  // namespace shakedown::cli
