// Jobs and attempts, from their rows.
#include "base/error.h"
#include "base/json.h"
#include "store/encoding.h"
#include "store/store.h"

namespace shakedown::store {
namespace {

#define SHAKEDOWN_SELECT_JOBS                                                                                          \
  "SELECT id, run, purpose, parent, label, needs, spec, verdict, under_review, failure, reason, quarantined, queued, " \
  "ran, provenance, packages, changed, diff, warnings, history_notes FROM jobs "

template <typename Value>
void read_json(const Query& row, int column, Value& value) {
  if (!row.is_null(column)) parse_json(row.text(column), "the store").get_to(value);
}

std::vector<int64_t> ids_in(Query rows) {
  std::vector<int64_t> ids;
  while (rows.next()) ids.push_back(rows.integer(0));
  return ids;
}

void load_attempts(Database& database, JobRecord& job) {
  Query rows = database.query(
      "SELECT number, resource, handle, submitted, started, ended, released, machines, failure FROM attempts "
      "WHERE job = ? ORDER BY number",
      job.id);
  while (rows.next()) {
    AttemptRecord attempt{static_cast<int>(rows.integer(0)),
                          rows.text(1),
                          rows.text(2),
                          rows.time(3).value_or(Time()),
                          rows.time(4),
                          rows.time(5),
                          rows.integer(6) != 0};
    read_json(rows, 7, attempt.machines);
    read_json(rows, 8, attempt.failure);
    job.attempts.push_back(std::move(attempt));
  }
}

void load_metrics(Database& database, JobRecord& job) {
  Query rows = database.query(
      "SELECT name, value, count, better, points, source, baseline FROM metrics WHERE job = ? ORDER BY position",
      job.id);
  while (rows.next()) {
    job.metrics.push_back({{.name = rows.text(0),
                            .value = rows.real(1),
                            .count = rows.integer(2),
                            .better = stored_enum<Better>(rows.text(3)),
                            .points = decode_points(rows.text(4)),
                            .source = decode_citation(rows.text(5))},
                           rows.is_null(6) ? std::nullopt : std::optional(rows.real(6))});
  }
}

void load_test_cases(Database& database, JobRecord& job) {
  Query rows = database.query(
      "SELECT name, outcome, seconds, message, newly_failing, flaky FROM test_cases WHERE job = ? ORDER BY position",
      job.id);
  while (rows.next()) {
    job.test_cases.push_back({rows.text(0), stored_enum<TestOutcome>(rows.text(1)), rows.real(2), rows.text(3),
                              rows.integer(4) != 0, rows.integer(5) != 0});
  }
}

}  // namespace

std::vector<JobRecord> Store::read_jobs(Query rows) {
  std::vector<JobRecord> jobs;
  while (rows.next()) {
    JobRecord& job = jobs.emplace_back();
    job.id = rows.integer(0);
    job.run = rows.integer(1);
    job.folder = job_folder(job.run, job.id);
    job.purpose = stored_enum<Purpose>(rows.text(2));
    job.parent = rows.integer(3);
    job.label = rows.text(4);
    read_json(rows, 5, job.needs);
    read_json(rows, 6, job.spec);
    job.verdict = enum_named<Verdict>(rows.text(7));
    job.under_review = enum_named<Verdict>(rows.text(8));
    read_json(rows, 9, job.failure);
    job.reason = rows.text(10);
    job.quarantined = rows.integer(11) != 0;
    job.queued = Duration(rows.integer(12));
    job.ran = Duration(rows.integer(13));
    read_json(rows, 14, job.provenance);
    if (!rows.is_null(15)) job.provenance.packages = load_packages(rows.integer(15));
    read_json(rows, 16, job.changed);
    if (const std::string diff = rows.text(17); !diff.empty())
      job.diff = comparison_record(parse_json(diff, "the store"));
    read_json(rows, 18, job.warnings);
    read_json(rows, 19, job.history_notes);
    load_attempts(database_, job);
    load_metrics(database_, job);
    load_test_cases(database_, job);
  }
  return jobs;
}

std::shared_ptr<const Packages> Store::load_packages(int64_t id) {
  if (const auto known = package_sets_.find(id); known != package_sets_.end()) return known->second;
  auto packages = std::make_shared<Packages>();
  Query row = database_.query("SELECT packages FROM package_sets WHERE id = ?", id);
  if (row.next()) read_json(row, 0, *packages);
  return package_sets_[id] = packages;
}

RunRecord Store::load_run(RunId id, bool with_jobs) {
  Query row = database_.query("SELECT id, suite, vars, options, git, started, ended FROM runs WHERE id = ?", id);
  if (!row.next()) reject("there is no run {} in {}; `shakedown status --all` lists the runs", id, home_.native());
  RunRecord run = read_run(row);
  if (with_jobs)
    run.jobs = read_jobs(database_.query(SHAKEDOWN_SELECT_JOBS "WHERE run = ? AND label = '' ORDER BY id", id));
  return run;
}

JobRecord Store::load_job(JobId id) {
  auto jobs = read_jobs(database_.query(SHAKEDOWN_SELECT_JOBS "WHERE id = ?", id));
  if (jobs.empty())
    reject("there is no job {} in {}; `shakedown status` lists the jobs with their ids", id, home_.native());
  return std::move(jobs[0]);
}

std::vector<JobRecord> Store::load_side_jobs(RunId run) {
  return read_jobs(database_.query(SHAKEDOWN_SELECT_JOBS "WHERE run = ? AND label != '' ORDER BY id", run));
}

std::vector<JobId> Store::earlier_jobs(const std::string& series, JobId before, size_t most) {
  return ids_in(database_.query(
      "SELECT id FROM jobs WHERE series = ? AND id < ? AND label = '' AND verdict IS NOT NULL ORDER BY id DESC LIMIT ?",
      series, before, most));
}

std::vector<RunId> Store::later_main_runs(const std::string& series, JobId after) {
  return ids_in(
      database_.query("SELECT run FROM jobs WHERE series = ? AND id > ? AND purpose = 'main'", series, after));
}

std::vector<RunId> Store::later_unfinished_runs(const std::string& series, JobId after) {
  return ids_in(database_.query("SELECT run FROM jobs WHERE series = ? AND id > ? AND verdict IS NULL AND label = ''",
                                series, after));
}

}  // namespace shakedown::store
