#include "model/shared_form.h"

#include "model/stored.h"

namespace shakedown {
namespace {

Json travelling_time(const std::optional<Time>& time) { return time ? Json(time->time_since_epoch().count()) : Json(); }

std::optional<Time> travelled_time(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(Time(Duration(json.get<int64_t>())));
}

Json travelling_line(const Citation& line) { return Json::array({line.file, line.line, line.text}); }
Citation travelled_line(const Json& json) { return {json.at(0), json.at(1), json.at(2)}; }

void travelling_job_fields(auto& value, const auto& field) {
  SHAKEDOWN_FIELDS(id, spec, purpose, needs, parent, label, failure, reason, quarantined, provenance, changed, doubts,
                   warnings, history_notes, coverage.hosts, coverage.ranks);
}

void travelling_metric_fields(auto& value, const auto& field) {
  SHAKEDOWN_FIELDS(metric.name, metric.count, metric.better, metric.points, metric.guessed_by, metric.derived, baseline,
                   peaks);
}

void travelling_case_fields(auto& value, const auto& field) {
  SHAKEDOWN_FIELDS(name, outcome, seconds, message, newly_failing, flaky);
}

void travelling_attempt_fields(auto& value, const auto& field) {
  SHAKEDOWN_FIELDS(number, submitted, machines, failure);
}

void travelling_value_fields(auto& value, const auto& field) {
  SHAKEDOWN_FIELDS(metric, rerun, better, regressed, imported_as, accepted);
}

void travelling_entry_fields(auto& value, const auto& field) {
  SHAKEDOWN_FIELDS(uuid, name, imported_as, accelerator, hosts, job, time, verdict, commit, owner, metadata, accepted);
}

void travelling_run_fields(auto& value, const auto& field) {
  SHAKEDOWN_FIELDS(vars, git, started_by, started, options.compile_only);
}

const Json& list_in(const Json& json, const char* key) {
  static const Json kNone = Json::array();
  return json.contains(key) ? json.at(key) : kNone;
}

}  // namespace

void to_json(Json& json, const Point& value) { json = Json::array({value.step, json_number(value.value)}); }
void from_json(const Json& json, Point& value) { value = {json.at(0), number_from_json(json.at(1))}; }

void to_json(Json& json, const HistoryEntry& value) {
  travelling_entry_fields(value, FieldWriter(json));
  for (const HistoryValue& each : value.values) {
    Json& item = json["values"].emplace_back();
    travelling_value_fields(each, FieldWriter(item));
    item["value"] = json_number(each.value);
  }
}

void from_json(const Json& json, HistoryEntry& value) {
  travelling_entry_fields(value = {}, FieldReader(json));
  value.verdict = enum_named<Verdict>(json.value("verdict", "")).value_or(Verdict::failed);
  for (const Json& item : list_in(json, "values")) {
    travelling_value_fields(value.values.emplace_back(), FieldReader(item));
    value.values.back().value = number_from_json(item.at("value"));
  }
}

Json shared_job_json(const JobRecord& job) {
  Json json;
  travelling_job_fields(job, FieldWriter(json));
  json["verdict"] = name_of(job.verdict.value_or(Verdict::cancelled));
  json["queued"] = job.queued.count();
  json["ran"] = job.ran.count();
  if (job.provenance.packages) json["packages"] = *job.provenance.packages;
  if (job.diff) json["diff"] = *job.diff->json;
  if (!job.goodput.empty()) json["goodput"] = job.goodput;
  for (const Citation& line : job.new_lines) json["new_lines"].push_back(travelling_line(line));
  for (const TestCaseRecord& each : job.test_cases)
    travelling_case_fields(each, FieldWriter(json["test_cases"].emplace_back()));
  for (const MetricRecord& each : job.metrics) {
    Json& item = json["metrics"].emplace_back();
    travelling_metric_fields(each, FieldWriter(item));
    item["value"] = json_number(each.metric.value);
    item["source"] = travelling_line(each.metric.source);
  }
  for (const AttemptRecord& each : job.attempts) {
    Json& item = json["attempts"].emplace_back();
    travelling_attempt_fields(each, FieldWriter(item));
    item["started"] = travelling_time(each.started);
    item["ended"] = travelling_time(each.ended);
  }
  return json;
}

JobRecord shared_job_from(const Json& json) {
  // A word that this release does not know must not become the default, which is the main branch's.
  JobRecord job{.purpose = Purpose::experiment};
  travelling_job_fields(job, FieldReader(json));
  job.spec.work.source.clear();
  for (FixtureSpec& fixture : job.spec.work.fixtures) fixture.source.clear();
  job.spec.checks.base_source.clear();
  job.verdict = enum_named<Verdict>(json.at("verdict").get<std::string>()).value_or(Verdict::failed);
  job.queued = Duration(json.value("queued", int64_t{0}));
  job.ran = Duration(json.value("ran", int64_t{0}));
  if (json.contains("packages"))
    job.provenance.packages = std::make_shared<Packages>(json.at("packages").get<Packages>());
  if (json.contains("goodput")) json.at("goodput").get_to(job.goodput);
  if (json.contains("diff")) job.diff = comparison_record(json.at("diff"));
  for (const Json& item : list_in(json, "new_lines")) job.new_lines.push_back(travelled_line(item));
  for (const Json& item : list_in(json, "test_cases"))
    travelling_case_fields(job.test_cases.emplace_back(), FieldReader(item));
  for (const Json& item : list_in(json, "metrics")) {
    MetricRecord& each = job.metrics.emplace_back();
    travelling_metric_fields(each, FieldReader(item));
    each.metric.value = number_from_json(item.at("value"));
    each.metric.source = travelled_line(item.at("source"));
  }
  for (const Json& item : list_in(json, "attempts")) {
    AttemptRecord& each = job.attempts.emplace_back(AttemptRecord{
        .started = travelled_time(item.at("started")), .ended = travelled_time(item.at("ended")), .released = true});
    travelling_attempt_fields(each, FieldReader(item));
  }
  return job;
}

Json shared_run_json(const RunRecord& run) {
  Json json;
  travelling_run_fields(run, FieldWriter(json));
  json["ended"] = travelling_time(run.ended);
  return json;
}

RunRecord shared_run_from(const Json& json) {
  RunRecord run;
  travelling_run_fields(run, FieldReader(json));
  run.ended = travelled_time(json.at("ended")).value_or(run.started);
  return run;
}

}  // namespace shakedown
