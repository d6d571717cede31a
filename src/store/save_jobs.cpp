// Jobs and attempts, into their rows.
#include "base/hash.h"
#include "base/json.h"
#include "model/citation_json.h"
#include "model/compile_only.h"
#include "store/database.h"
#include "store/store.h"

namespace shakedown::store {
namespace {

void save_metrics(Database& database, const JobRecord& job) {
  database.execute("DELETE FROM metrics WHERE job = ?", job.id);
  int position = 0;
  for (const auto& [metric, baseline, peaks] : job.metrics) {
    Json points = Json::array();
    for (const Point& point : metric.points) points.push_back(Json::array({point.step, json_number(point.value)}));
    for (const Point& peak : peaks) points.push_back(Json::array({peak.step, json_number(peak.value), "peak"}));
    Json source = Json::array({metric.source.file, metric.source.line, metric.source.text});
    if (!metric.guessed_by.empty() || metric.derived) source.push_back(metric.guessed_by);
    if (metric.derived) source.push_back(true);
    database.execute("INSERT INTO metrics VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", job.id, position++, metric.name,
                     metric.value, metric.count, metric.better, baseline, source, points);
  }
}

void save_test_cases(Database& database, const JobRecord& job) {
  database.execute("DELETE FROM test_cases WHERE job = ?", job.id);
  int position = 0;
  for (const TestCaseRecord& test : job.test_cases) {
    database.execute("INSERT INTO test_cases VALUES (?, ?, ?, ?, coalesce(?, 0), ?, ?, ?)", job.id, position++,
                     test.name, test.outcome, test.seconds, test.message, test.newly_failing, test.flaky);
  }
}

}  // namespace

JobId Store::next_job_id() {
  return database_->query("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'").first<JobId>().value_or(0) + 1;
}

void Store::add_job(JobRecord& job) {
  database_->execute(
      "INSERT INTO jobs (run, name, series, purpose, parent, label, needs, spec, quarantined, provenance, "
      "history_notes) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      job.run, job.spec.name, series_of(job.spec), job.purpose, job.parent, job.label, job.needs, job.spec,
      job.quarantined, job.provenance, job.history_notes);
  job.id = database_->last_id();
  job.folder = job_folder(job.run, job.id);
}

void Store::save_spec(const JobRecord& job) {
  database_->execute("UPDATE jobs SET spec = ?, provenance = ? WHERE id = ?", job.spec, job.provenance, job.id);
}

void Store::save_reason(const JobRecord& job) {
  database_->execute("UPDATE jobs SET reason = ? WHERE id = ?", job.reason, job.id);
}

void Store::save_result(JobRecord& job) {
  auto& packages = job.provenance.packages;
  const auto package_set = packages ? std::optional(save_packages(packages)) : std::nullopt;
  database_->transaction([&] {
    database_->execute(
        "UPDATE jobs SET quarantined = ?, "
        "verdict = ?, under_review = ?, failure = ?, reason = ?, queued = ?, ran = ?, provenance = ?, "
        "packages = ?, changed = ?, diff = ?, warnings = ?, history_notes = ?, doubts = ?, hosts_heard = ?, "
        "ranks_heard = ?, new_lines = ?, goodput = ? WHERE id = ?",
        job.quarantined, job.verdict, job.under_review, job.failure, job.reason, job.queued, job.ran, job.provenance,
        package_set, job.changed, job.diff ? dump_json(*job.diff->json) : "", job.warnings, job.history_notes,
        job.doubts, job.coverage.hosts, job.coverage.ranks, job.new_lines, job.goodput, job.id);
    save_metrics(*database_, job);
    save_test_cases(*database_, job);
  });
}

void Store::save_attempt(const JobRecord& job, const AttemptRecord& attempt) {
  database_->execute(
      "INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
      "handle = ?6, submitted = ?7, started = ?8, ended = ?9, released = ?10, machines = ?11, failure = ?12",
      job.id, attempt.number, job.spec.where.target.name, job.spec.where.total_hosts(), attempt.resource,
      attempt.handle, attempt.submitted, attempt.started, attempt.ended, attempt.released, attempt.machines,
      attempt.failure);
  // Those of earlier attempts too, since only a later one shows where the job went on.
  for (const Interruption& each : job.interruptions) {
    database_->execute("INSERT OR REPLACE INTO interruptions VALUES (?, ?, ?, ?)", job.id, each.attempt, each.number,
                       each);
  }
}

int64_t Store::save_packages(std::shared_ptr<const Packages>& packages) {
  for (const auto& [id, known] : package_sets_) {
    if (known != packages && *known != *packages) continue;
    packages = known;
    return id;
  }
  const std::string text = dump_json(*packages);
  const std::string digest = sha256_hex(text);
  database_->execute("INSERT OR IGNORE INTO package_sets (digest, packages) VALUES (?, ?)", digest, text);
  const int64_t id = *database_->query("SELECT id FROM package_sets WHERE digest = ?", digest).first<int64_t>();
  package_sets_[id] = packages;
  return id;
}

}  // namespace shakedown::store
