// Jobs and attempts, from their rows.
#include <utility>

#include "base/error.h"
#include "base/json.h"
#include "model/citation_json.h"
#include "store/database.h"
#include "store/moves.h"
#include "store/store.h"

namespace shakedown::store {
namespace {

#define SHAKEDOWN_SELECT_JOBS                                                                                          \
  "SELECT id, run, purpose, parent, label, needs, spec, verdict, under_review, failure, reason, quarantined, queued, " \
  "ran, provenance, changed, warnings, history_notes, doubts, hosts_heard, ranks_heard, packages, "                    \
  "nullif(diff, ''), new_lines, goodput FROM jobs "

void load_attempts(Database& database, JobRecord& job) {
  Query rows = database.query(
      "SELECT number, resource, handle, submitted, started, ended, released, machines, failure FROM attempts "
      "WHERE job = ? ORDER BY number",
      job.id);
  for (AttemptRecord it; rows.next(it.number, it.resource, it.handle, it.submitted, it.started, it.ended, it.released,
                                   it.machines, it.failure);)
    job.attempts.push_back(it);
  if (job.spec.work.interrupts.empty()) return;
  job.interruptions = database.query("SELECT record FROM interruptions WHERE job = ? ORDER BY attempt, number", job.id)
                          .all<Interruption>();
}

void load_metrics(Database& database, JobRecord& job) {
  Query rows = database.query(
      "SELECT name, value, count, better, baseline, source, points FROM metrics WHERE job = ? ORDER BY position",
      job.id);
  Json source, points;
  for (MetricRecord it;
       rows.next(it.metric.name, it.metric.value, it.metric.count, it.metric.better, it.baseline, source, points);) {
    Metric& metric = job.metrics.emplace_back(it).metric;
    metric.source = {source.at(0), source.at(1), source.at(2)};
    if (source.size() > 3) metric.guessed_by = source.at(3);
    metric.derived = source.size() > 4;
    for (const Json& point : points)
      (point.size() > 2 ? job.metrics.back().peaks : metric.points)
          .push_back({point.at(0), number_from_json(point.at(1))});
  }
}

void load_test_cases(Database& database, JobRecord& job) {
  Query rows = database.query(
      "SELECT name, outcome, seconds, message, newly_failing, flaky FROM test_cases WHERE job = ? ORDER BY position",
      job.id);
  for (TestCaseRecord it; rows.next(it.name, it.outcome, it.seconds, it.message, it.newly_failing, it.flaky);)
    job.test_cases.push_back(it);
}

}  // namespace

std::vector<JobRecord> Store::read_jobs(Query rows) {
  std::vector<JobRecord> jobs;
  std::optional<int64_t> packages;
  Json diff;
  for (JobRecord job; rows.next(job.id, job.run, job.purpose, job.parent, job.label, job.needs, job.spec, job.verdict,
                                job.under_review, job.failure, job.reason, job.quarantined, job.queued, job.ran,
                                job.provenance, job.changed, job.warnings, job.history_notes, job.doubts,
                                job.coverage.hosts, job.coverage.ranks, packages, diff, job.new_lines, job.goodput);) {
    job.folder = job_folder(job.run, job.id);
    if (packages) job.provenance.packages = load_packages(*packages);
    if (!diff.is_null()) job.diff = comparison_record(std::exchange(diff, nullptr));
    load_attempts(*database_, job);
    load_metrics(*database_, job);
    load_test_cases(*database_, job);
    jobs.push_back(std::exchange(job, {}));
  }
  // They are all of one run.
  if (const auto move = jobs.empty() ? std::nullopt : find_move(*this, jobs[0].run)) {
    for (JobRecord& job : jobs) move->apply(job);
  }
  return jobs;
}

std::shared_ptr<const Packages> Store::load_packages(int64_t id) {
  if (const auto known = package_sets_.find(id); known != package_sets_.end()) return known->second;
  auto packages = std::make_shared<Packages>();
  database_->query("SELECT packages FROM package_sets WHERE id = ?", id).next(*packages);
  return package_sets_[id] = packages;
}

RunRecord Store::load_run(RunId id, bool with_jobs) {
  auto runs = read_runs(database_->query(
      "SELECT id, suite, vars, options, git, started, ended, home, started_by FROM runs WHERE id = ?", id));
  if (runs.empty()) reject("there is no run {} in {}; `shakedown status --all` lists the runs", id, home_.native());
  if (with_jobs)
    runs[0].jobs = read_jobs(database_->query(SHAKEDOWN_SELECT_JOBS "WHERE run = ? AND label = '' ORDER BY id", id));
  return std::move(runs[0]);
}

JobRecord Store::load_job(JobId id) {
  auto jobs = read_jobs(database_->query(SHAKEDOWN_SELECT_JOBS "WHERE id = ?", id));
  if (jobs.empty())
    reject("there is no job {} in {}; `shakedown status` lists the jobs with their ids", id, home_.native());
  return std::move(jobs[0]);
}

std::vector<JobRecord> Store::load_side_jobs(RunId run) {
  return read_jobs(database_->query(SHAKEDOWN_SELECT_JOBS "WHERE run = ? AND label != '' ORDER BY id", run));
}

std::vector<JobId> Store::earlier_jobs(const std::string& series, JobId before, size_t most) {
  constexpr auto kSql =
      "SELECT id FROM jobs WHERE series = ? AND id < ? AND label = '' AND verdict IS NOT NULL ORDER BY id DESC LIMIT ?";
  return database_->query(kSql, series, before, most).all<JobId>();
}

std::vector<JobId> Store::side_jobs_with_variable(const std::string& series, const std::string& name,
                                                  const std::string& value) {
  constexpr auto kSql =
      "SELECT id FROM jobs WHERE series = ? AND label != '' AND verdict IN ('passed', 'failed') AND "
      "spec -> 'env' ->> ? = ? ORDER BY id DESC";
  return database_->query(kSql, series, name, value).all<JobId>();
}

std::vector<RunId> Store::later_main_runs(const std::string& series, JobId after) {
  constexpr auto kSql =
      "SELECT run FROM jobs WHERE series = ? AND id > ? AND purpose = 'main' AND NOT" SHAKEDOWN_WITHDRAWN;
  return database_->query(kSql, series, after).all<RunId>();
}

std::vector<RunId> Store::later_unfinished_runs(const std::string& series, JobId after) {
  constexpr auto kSql = "SELECT run FROM jobs WHERE series = ? AND id > ? AND verdict IS NULL AND label = ''";
  return database_->query(kSql, series, after).all<RunId>();
}

}  // namespace shakedown::store
