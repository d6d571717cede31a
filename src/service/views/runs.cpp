// The list of runs, one run, and one job.

#include "base/json.h"
#include "report/run/publications.h"
#include "report/run/remarks.h"
#include "report/run/reports.h"
#include "report/run/wording.h"
#include "report/status.h"
#include "service/views/job_files.h"
#include "service/views/metrics.h"
#include "service/views/parts.h"
#include "service/views/records.h"
#include "service/views/views.h"
#include "store/history/main_line.h"

namespace shakedown::service::views {
namespace {

constexpr size_t kRecentOnJobPage = 30;

Json provenance_json(const JobRecord& job) {
  Json list = Json::array();
  for (const report::Remark& remark : report::describe_provenance(job))
    list.push_back({{"label", remark.label}, {"lines", remark.lines}, {"verbatim", remark.verbatim}});
  return list;
}

void add_standing(store::Store& store, const JobRecord& job, const std::string& series, Json& json) {
  store::Standings standings(store);
  const bool accepted = standings.is_accepted(series, job.id, job.verdict);
  json["state"] = accepted ? "accepted" : report::name_of(report::state_of(job));
  json["last_good"] = past_json(last_good_before(store, series, job.id));
  const bool on_main = job.purpose == Purpose::main && job.label.empty();
  const auto then = on_main ? standings.of(series, 1, job.id + 1) : std::nullopt;
  json["since"] = past_json(then && then->decisive.id == job.id ? then->first_bad : std::nullopt);
  Json& recent = json["recent"] = Json::array();
  for (const store::PastJob& past : standings.recent(series, kRecentOnJobPage)) recent.push_back(past_json(past));
  const store::JobSummary summary = find_job(store, job.id);
  add_commit(summary, json);
  add_records(store, summary, json);
}

}  // namespace

Json runs_json(store::Store& store, RunId before, size_t most) {
  std::vector<RunId> ids = store::runs_before(store, before, most + 1);
  const bool more = ids.size() > most;
  if (more) ids.pop_back();
  Json runs = Json::array();
  for (const RunId id : ids) runs.push_back(run_summary_json(store::summarise_run(store, id)));
  return {{"runs", std::move(runs)}, {"next", more && most > 0 ? Json(ids.back()) : Json()}};
}

Json run_json(store::Store& store, RunId id) {
  const store::RunSummary summary = store::summarise_run(store, find_run(store, id));
  store::Standings standings(store);
  Json json = roomy_object(7);
  json["summary"] = run_summary_json(summary);
  json["vars"] = summary.run.vars;
  json["behind"] = commits_behind(store, summary.run.git.commit);
  json["bisections"] = bisections_json(store, bisections_of_run(store, id));
  json["publications"] = report::publications_json(summary.run);
  json["jobs"] = json["side_jobs"] = Json::array();
  for (const store::JobSummary& job : store::summarise_jobs(store, id)) {
    const bool accepted = standings.is_accepted(job.series, job.id, job.verdict);
    Json& brief = json[job.label.empty() ? "jobs" : "side_jobs"].emplace_back(summary_json(job, accepted));
    add_records_in_brief(store, job, job.id, brief);
  }
  return json;
}

Json job_json(store::Store& store, JobId id) {
  const std::string series = find_job(store, id).series;
  const JobRecord job = store.load_job(id);
  const RunRecord run = store.load_run(job.run, false);
  Json json = report::job_json(run, job, true);
  json.get_ref<Json::object_t&>().reserve(json.size() + 20);
  json["series"] = series;
  json["phase"] = report::job_state(job);
  json["run_state"] = report::run_state(run, !run.ended && store.is_owned(run.id));
  json["time"] = format_time(run.started);
  json["purpose"] = name_of(job.purpose);
  json["label"] = or_null(job.label);
  json["parent"] = job.parent == 0 ? Json() : Json(job.parent);
  json["needs"] = job.needs;
  json["warmup"] = job.spec.checks.warmup;
  const auto& quarantine = job.spec.checks.quarantine;
  json["quarantine"] =
      quarantine ? Json{{"reason", quarantine->reason}, {"until", format_date(quarantine->until)}} : Json();
  std::error_code ignored;
  json["has_files"] = fs::exists(job.folder, ignored);
  json["provenance"] = provenance_json(job);
  json["has_programs"] = has_programs(job);
  json["cited_files"] = cited_files(store.home(), job);
  add_metric_details(job, json["metrics"]);
  add_standing(store, job, series, json);
  return json;
}

}  // namespace shakedown::service::views
