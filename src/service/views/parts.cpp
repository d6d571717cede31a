#include "service/views/parts.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/json.h"
#include "model/failure.h"
#include "model/green.h"
#include "report/run/wording.h"
#include "report/status.h"
#include "service/http/message.h"
#include "store/history/acceptances.h"

namespace shakedown::service::views {
namespace {

constexpr size_t kMostChangesInBrief = 6;
constexpr size_t kMostEvidenceInBrief = 2;

// Jobs with the same key have one trouble between them, and are shown together.
std::string trouble_key(const store::JobSummary& job, std::string_view state) {
  std::string key(state);
  if (job.verdict == Verdict::infra) {
    key += fmt::format("\n{}\n{}", job.target, job.failure ? name_of(job.failure->cause) : "");
  } else if (job.failure) {
    key += '\n' + fingerprint(*job.failure);
    // With no line to go by, nothing says that two tests failed alike.
    if (job.failure->evidence.empty() || job.failure->blame() == Blame::unknown) key += '\n' + job.test;
  } else if (job.verdict == Verdict::regressed) {
    std::string changes;
    for (const Change& change : job.changed) {
      if (change.kind < ChangeKind::machine) changes += '\n' + report::change_text(change);
    }
    key += changes.empty() ? job.test : changes;
  }
  return sha256_hex(key).substr(0, 12);
}

}  // namespace

RunId find_run(store::Store& store, RunId id) {
  if (!has_run(store, id)) throw http::Refusal(404, fmt::format("there is no run {}", id));
  return id;
}

store::JobSummary find_job(store::Store& store, JobId id) {
  auto job = store::summarise_job(store, id);
  if (!job) throw http::Refusal(404, fmt::format("there is no job {}", id));
  return std::move(*job);
}

std::optional<store::PastJob> last_good_before(store::Store& store, const std::string& series, JobId job) {
  return store::Standings(store).last_good(series, first_accepted_with(store, job));
}

std::string_view state_name(const store::PastJob& job) {
  return job.accepted ? "accepted" : report::name_of(report::state_of(job.verdict, job.quarantined, job.comparison));
}

Json past_json(const std::optional<store::PastJob>& job) {
  if (!job) return nullptr;
  Json json = roomy_object(4);
  json["job"] = job->id;
  json["time"] = format_time(job->time);
  json["state"] = state_name(*job);
  json["commit"] = or_null(job->commit.substr(0, 10));
  return json;
}

void add_commit(const store::JobSummary& job, Json& json) {
  json["commit"] = or_null(job.git.commit);
  json["dirty"] = job.git.dirty;
  json["behind"] = job.behind;
}

Json summary_json(const store::JobSummary& job, bool accepted) {
  const std::string_view state = state_name(
      {.verdict = job.verdict, .quarantined = job.quarantined, .comparison = job.comparison, .accepted = accepted});
  const bool troubled = job.verdict && !is_green(job.verdict, job.comparison) && !accepted;
  std::optional<Failure> failure = job.failure;
  if (failure && failure->evidence.size() > kMostEvidenceInBrief) failure->evidence.resize(kMostEvidenceInBrief);

  Json json = roomy_object(28);
  json["id"] = job.id;
  json["run"] = job.run;
  json["name"] = job.name;
  json["series"] = job.series;
  json["test"] = job.test;
  json["stack"] = job.stack;
  json["target"] = job.target;
  json["owner"] = or_null(job.owner);
  json["tags"] = job.tags;
  json["state"] = state;
  json["running"] = job.started;
  json["trouble"] = troubled ? Json(trouble_key(job, state)) : Json();
  json["failure"] = failure;
  json["doubt_count"] = job.doubts;
  json["reason"] = or_null(job.reason);
  Json& changed = json["changed"] = Json::array();
  for (size_t i = 0; i < std::min(kMostChangesInBrief, job.changed.size()); ++i)
    changed.push_back(report::change_text(job.changed[i]));
  if (job.changed.size() > kMostChangesInBrief)
    changed.push_back(fmt::format("and {} more", job.changed.size() - kMostChangesInBrief));
  json["queue_seconds"] = to_seconds(job.queued);
  json["run_seconds"] = to_seconds(job.ran);
  json["label"] = or_null(job.label);
  json["outdated"] = job.purpose == Purpose::outdated;
  add_commit(job, json);
  return json;
}

Json run_summary_json(const store::RunSummary& summary) {
  const RunRecord& run = summary.run;
  std::map<std::string_view, size_t> counts;
  for (size_t kind = 0; kind < run.jobs.size(); ++kind)
    counts[report::name_of(report::state_of(run.jobs[kind]))] += summary.counts[kind];
  Json jobs = Json::object();
  for (const auto& [state, count] : counts) jobs[std::string(state)] = count;
  const auto* pull = run.options.as<PullRequestRun>();
  const auto* rerun = run.options.as<Rerun>();
  const auto* bisection = run.options.as<BisectionRun>();
  return {{"run", run.id},
          {"state", report::run_state(run, summary.owned)},
          // A bisection has trials, and no job of its own to pass or fail.
          {"outcome", run.jobs.empty() ? Json() : Json(report::headline_of(run).word)},
          {"purpose", summary.purpose ? Json(name_of(*summary.purpose)) : Json()},
          {"compile_only", run.options.compile_only},
          {"origin", or_null(std::string(run.options.origin()))},
          {"schedule", or_null(run.options.schedule())},
          {"pull_request", pull ? Json(std::to_string(pull->number)) : Json()},
          {"rerun_of", rerun ? Json(rerun->of) : Json()},
          {"bisected", bisection ? Json(bisection->bad) : Json()},
          {"started", format_time(run.started)},
          {"ended", or_null(run.ended)},
          {"commit", or_null(run.git.commit)},
          {"branch", or_null(run.git.branch)},
          {"dirty", run.git.dirty},
          {"started_by", or_null(run.started_by)},
          {"jobs", std::move(jobs)}};
}

}  // namespace shakedown::service::views
