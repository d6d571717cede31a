#include "app/bisect.h"

#include <algorithm>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/bisect/bisection.h"
#include "judge/triage/triage.h"
#include "model/failure.h"
#include "model/green.h"
#include "report/history/bisection.h"
#include "report/run/reports.h"
#include "store/history/bisections.h"
#include "store/history/history.h"

namespace shakedown::app {

void set_budget(BisectRequest& request, const std::string& budget) {
  if (budget.empty()) return;
  if (const auto trials = parse_int(budget); trials && *trials > 0) {
    request.most_trials = static_cast<int>(std::min<int64_t>(*trials, INT32_MAX));
  } else if (const auto time = parse_duration(budget); time && time->count() > 0) {
    request.most_host_hours = to_seconds(*time) / 3600;
  } else {
    reject("--budget takes a number of trials, such as 20, or host-hours, such as 6h, not \"{}\"", budget);
  }
}

Search::Search(Session& session, const BisectRequest& request)
    : bisection_(std::make_shared<engine::Bisection>(session.services(), request)) {}

std::optional<OpenRun> Search::open() {
  if (!bisection_->has_work()) return std::nullopt;
  return OpenRun{bisection_->open_run(), nullptr, bisection_};
}

BisectionAnswer Search::answer() const { return bisection_->answer(); }
bool Search::looks_bad() const { return bisection_->looks_bad(); }

void record_bisection(store::Store& store, std::optional<RunId> run, const BisectionAnswer& answer, bool ended) {
  const Json json = report::bisection_json(answer, " --home " + shell_quote(store.home().native()));
  save_bisection(store,
                 {answer.bad_job, run, current_time(), ended, report::bisection_in_brief(answer), dump_json(json)});
}

void note_bisection(store::Store& store, JobRecord& job, const std::string& note) {
  std::erase_if(job.history_notes,
                [&](const std::string& each) { return each == note || each.ends_with("` finds the cause"); });
  job.history_notes.push_back(note);
  store.save_result(job);
}

std::map<JobId, BisectionAnswer> bisect_broken_jobs(store::Store& store, RunRecord& run, const Searcher& search) {
  std::map<std::string, std::optional<BisectionAnswer>> by_symptom;
  std::map<JobId, BisectionAnswer> answers;
  bool interrupted = std::ranges::count(run.jobs, Verdict::cancelled, &JobRecord::verdict) > 0;
  for (JobRecord& job : run.jobs) {
    if (!is_broken(job.verdict) || job.quarantined || job.changed.empty() || interrupted) continue;
    std::vector<Change> changes = job.changed;
    std::erase_if(changes, [](const Change& change) { return change.kind >= ChangeKind::machine; });
    const auto [place, fresh] =
        by_symptom.try_emplace(job.spec.test + (job.failure ? fingerprint(*job.failure) : "") + dump_json(changes));
    if (const auto good = fresh ? store::History(store).last_good_job(job) : std::nullopt)
      place->second = search({*good, job.id});
    if (!place->second) continue;
    interrupted = place->second->interrupted;
    note_bisection(store, job, report::bisection_in_brief(answers[job.id] = *place->second));
  }
  if (!answers.empty()) report::write_reports(run);
  return answers;
}

}  // namespace shakedown::app
