// A run and its jobs as JSON.

#include <numeric>

#include "base/json.h"
#include "base/json_parts.h"
#include "model/citation_json.h"
#include "model/compile_only.h"
#include "model/fixture_logs.h"
#include "model/green.h"
#include "model/roles.h"
#include "report/run/fit.h"
#include "report/run/interruptions.h"
#include "report/run/publications.h"
#include "report/run/reports.h"
#include "report/run/sweep.h"
#include "report/run/wording.h"

namespace shakedown::report {
namespace {

Json git_json(const GitState& git) {
  if (git.commit.empty()) return nullptr;
  Json json = roomy_object(3);
  json["commit"] = git.commit;
  json["branch"] = or_null(git.branch);
  json["dirty"] = git.dirty;
  return json;
}

Json job_metrics_json(const JobRecord& job) {
  Json metrics = roomy_object(job.metrics.size());
  for (const MetricRecord& each : job.metrics) {
    Json& json = metrics[each.metric.name] = roomy_object(3);
    json["value"] = json_number(each.metric.value);
    json["count"] = each.metric.count;
    json["baseline"] = each.baseline ? json_number(*each.baseline) : Json();
    if (each.metric.guessed_by.empty()) continue;
    json["guessed"] = true;
    json["pattern"] = each.metric.guessed_by;
  }
  return metrics;
}

Json test_cases_json(const JobRecord& job) {
  Json cases = Json::array();
  for (const TestCaseRecord& each : job.test_cases) {
    Json& json = cases.emplace_back(roomy_object(6));
    json["name"] = each.name;
    json["outcome"] = name_of(each.outcome);
    json["seconds"] = json_number(each.seconds);
    json["message"] = or_null(each.message);
    json["newly_failing"] = each.newly_failing;
    json["flaky"] = each.flaky;
  }
  return cases;
}

Json attempt_log_json(const JobRecord& job) {
  Json attempts = Json::array();
  for (const AttemptRecord& attempt : job.attempts) {
    Json& json = attempts.emplace_back(roomy_object(6));
    json["number"] = attempt.number;
    json["started"] = or_null(attempt.started);
    json["ended"] = or_null(attempt.ended);
    json["machines"] = attempt.machines;
    json["failure"] = attempt.failure;
    json["planned"] = attempt.failure && is_planned(*attempt.failure);
  }
  return attempts;
}

Json fixtures_json(const JobRecord& job) {
  Json fixtures = Json::array();
  for (const FixtureSpec& fixture : job.spec.work.fixtures) {
    Json logs = Json::array();
    for (const FixtureLog& log : fixture_logs(job, fixture))
      logs.push_back({{"attempt", log.attempt}, {"file", log.file}});
    fixtures.push_back({{"name", fixture.name}, {"exclusive", fixture.exclusive}, {"logs", std::move(logs)}});
  }
  return fixtures;
}

Json ran_on_json(const JobRecord& job, bool packages) {
  const Provenance& seen = job.provenance;
  Json json = roomy_object(16);
  json["stack"] = job.spec.work.stack.name;
  json["target"] = job.spec.where.target.name;
  json["accelerator"] = or_null(job.spec.where.accelerator);
  json["hosts"] = job.spec.where.total_hosts();
  json["machines"] = seen.machines;
  json["hardware"] = or_null(seen.hardware);
  json["devices"] = or_null(seen.devices);
  json["python"] = or_null(seen.python);
  json["lock"] = or_null(seen.lock);
  json["image"] = or_null(seen.image);
  json["git"] = git_json(seen.git);
  json["setup"] = or_null(seen.setup);
  json["run"] = or_null(seen.run);
  json["env"] = seen.env;
  json["changed_during_job"] = seen.changed_during_job;
  if (packages) json["packages"] = seen.packages ? Json(*seen.packages) : Json();
  return json;
}

Json roles_json(const JobSpec& job) {
  Json roles = Json::array();
  for (size_t index = 0; index < job.roles.size(); ++index) {
    const Role& role = job.roles[index];
    const StackSpec& stack = role.stack ? *role.stack : job.work.stack;
    std::vector<int> hosts(role.total_hosts());
    std::iota(hosts.begin(), hosts.end(), first_host(job, index));
    roles.push_back({{"name", role.name},
                     {"service", role.service},
                     {"hosts", hosts},
                     {"stack", stack.name},
                     {"lock", or_null(stack.lock)},
                     {"accelerator", or_null(role.accelerator)}});
  }
  return roles;
}

void add_compilation_json(const JobRecord& job, Json& json) {
  const Placement& where = job.spec.where;
  const CompiledFor shape = where.compiled_for.value_or(CompiledFor());
  json["not_checked"] = job.spec.checks.not_made;
  json["compiled_for"] = {{"accelerator", or_null(where.accelerator)},
                          {"chip", where.hardware ? Json(where.hardware->chip.name) : Json()},
                          {"memory", where.hardware ? Json(where.hardware->chip.memory) : Json()},
                          {"hosts", shape.hosts},
                          {"slices", shape.slices}};
  const MetricRecord* estimate = find_metric(job, kStepTimeEstimate);
  json["estimate"] = estimate == nullptr
                         ? Json()
                         : Json{{"step_time", estimate->metric.value}, {"set_by", estimate->metric.source.text}};
}

Json fit_limits_json(const RunRecord& run) {
  Json limits = Json::array();
  for (const FitLimit& limit : fit_limits(run)) {
    limits.push_back({{"axis", limit.axis},
                      {"limit", limit.is_largest ? "largest" : "smallest"},
                      {"value", matrix_json(limit.fits->spec.matrix).at(limit.axis)},
                      {"fits", limit.fits->spec.name},
                      {"does_not_fit", limit.fails->spec.name}});
  }
  return limits;
}

Json job_json_with(const RerunCommand& rerun, const JobRecord& job, bool packages) {
  Json json = roomy_object(27);
  json["id"] = job.id;
  json["name"] = job.spec.name;
  json["test"] = job.spec.test;
  json["matrix"] = matrix_json(job.spec.matrix);
  json["verdict"] = job.verdict ? Json(name_of(*job.verdict)) : Json();
  json["attempts"] = job.attempts.size();
  json["folder"] = job.folder.native();
  json["failure"] = job.failure;
  json["diff"] = job.diff ? *job.diff->json : Json();
  json["metrics"] = job_metrics_json(job);
  json["changed"] = job.changed;
  json["new_lines"] = job.new_lines;
  json["goodput"] = job.goodput;
  json["run"] = job.run;
  json["quarantined"] = job.quarantined && !is_expected_failure(job);
  json["expected_failure"] = is_expected_failure(job);
  json["reason"] = or_null(job.reason);
  json["owner"] = or_null(job.spec.owner);
  json["tags"] = job.spec.tags;
  if (!job.spec.roles.empty()) json["roles"] = roles_json(job.spec);
  json["doubts"] = job.doubts;
  if (!job.spec.work.interrupts.empty()) json["interruptions"] = interruptions_json(job);
  json["warnings"] = with_doubts(job.warnings, job.doubts);
  json["history"] = job.history_notes;
  json["queue_seconds"] = to_seconds(job.queued);
  json["run_seconds"] = to_seconds(job.ran);
  json["rerun"] = rerun.of(job);
  json["test_cases"] = test_cases_json(job);
  json["attempt_log"] = attempt_log_json(job);
  if (!job.spec.work.fixtures.empty()) json["fixtures"] = fixtures_json(job);
  json["compile_only"] = job.spec.work.compile_only;
  if (job.spec.work.compile_only) add_compilation_json(job, json);
  json["ran_on"] = ran_on_json(job, packages);
  return json;
}

}  // namespace

Json job_json(const RunRecord& run, const JobRecord& job, bool packages) {
  return job_json_with(RerunCommand(run), job, packages);
}

void write_run_json(const RunRecord& run, const Sink& sink, bool packages) {
  Json head = {{"run", run.id},
               {"report", (run.folder / "report.html").native()},
               {"outcome", headline_of(run).word},
               {"suite", run.suite.native()},
               {"started", format_time(run.started)},
               {"ended", or_null(run.ended)},
               {"git", git_json(run.git)},
               {"started_by", or_null(run.started_by)},
               {"best", Sweeps(run).best_json()},
               {"vars", run.vars},
               {"compile_only", run.options.compile_only}};
  if (!run.options.publications.empty()) head["publications"] = publications_json(run);
  if (run.options.compile_only) head["fit"] = fit_limits_json(run);
  std::string text = dump_json(head);
  text.pop_back();  // the closing brace
  sink(text + R"(,"jobs":[)");
  const RerunCommand rerun(run);
  for (const JobRecord& job : run.jobs) {
    sink(&job == run.jobs.data() ? "\n" : ",\n");
    sink(dump_json(job_json_with(rerun, job, packages)));
  }
  sink("\n]}\n");
}

}  // namespace shakedown::report
