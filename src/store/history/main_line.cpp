#include "store/history/main_line.h"

#include <fmt/core.h>

#include "model/compile_only.h"
#include "store/database.h"

namespace shakedown::store {

void save_main_commits(Store& store, const std::vector<std::string>& commits) {
  if (newest_main_commit(store) == (commits.empty() ? "" : commits.front())) return;
  Database& database = database_of(store);
  database.transaction([&] {
    database.execute("DELETE FROM main_commits");
    for (size_t behind = 0; behind < commits.size(); ++behind)
      database.execute("INSERT INTO main_commits VALUES (?, ?)", commits[behind], behind);
  });
}

std::string newest_main_commit(Store& store) {
  return database_of(store)
      .query("SELECT commit_id FROM main_commits WHERE behind = 0")
      .first<std::string>()
      .value_or("");
}

std::optional<int> commits_behind(Store& store, const std::string& commit) {
  return database_of(store).query("SELECT behind FROM main_commits WHERE commit_id = ?", commit).first<int>();
}

void keep_out_if_superseded(Store& store, JobRecord& job, const std::string& commit) {
  const int behind = job.purpose == Purpose::main && job.label.empty() ? commits_behind(store, commit).value_or(0) : 0;
  if (behind == 0) return;
  Query newer = database_of(store).query(
      "SELECT id, commit_id FROM jobs JOIN main_commits ON commit_id = provenance ->> '$.git.commit' WHERE behind < ? "
      "AND id = (SELECT id FROM jobs WHERE series = ? AND purpose = 'main' AND label = '' AND "
      "(verdict IS NULL OR verdict IN ('passed', 'failed', 'regressed')) ORDER BY id DESC LIMIT 1)",
      behind, series_of(job.spec));
  JobId id = 0;
  std::string newer_commit;
  if (!newer.next(id, newer_commit)) return;
  job.purpose = Purpose::outdated;
  job.history_notes.push_back(
      fmt::format("it stays out of the history, since job {} ran at a newer commit, {:.10}", id, newer_commit));
}

void keep_out(Store& store, JobRecord& job, Purpose purpose, std::string note) {
  job.purpose = purpose;
  job.history_notes.push_back(std::move(note));
  database_of(store).execute("UPDATE jobs SET purpose = ?, history_notes = ?, provenance = ? WHERE id = ?", job.purpose,
                             job.history_notes, job.provenance, job.id);
}

std::optional<JobId> failed_rerun_after(Store& store, JobId pass) {
  constexpr auto kSql =
      "SELECT it.id FROM jobs AS pass JOIN jobs AS it ON it.series = pass.series AND it.id > pass.id WHERE pass.id = ? "
      "AND (pass.verdict = 'passed' OR pass.verdict = 'regressed' AND it.verdict = 'failed' AND EXISTS (SELECT 1 FROM "
      "history WHERE accepted != '' AND history.series = pass.series AND job = pass.id)) "
      "AND it.purpose = 'outdated' AND it.label = '' AND NOT it.quarantined AND "
      "it.provenance ->> '$.git.commit' = pass.provenance ->> '$.git.commit' AND" SHAKEDOWN_FOUND_FAULT
      "ORDER BY it.id DESC LIMIT 1";
  return database_of(store).query(kSql, pass).first<JobId>();
}

RunId original_run(Store& store, RunId run) {
  constexpr auto kSql = "SELECT CAST(options ->> 'rerun_of' AS INTEGER) FROM runs WHERE id = ?";
  while (const auto earlier = database_of(store).query(kSql, run).first<RunId>()) run = *earlier;
  return run;
}

bool has_finding_from(Store& store, const std::string& series, JobId first) {
  constexpr auto kSql =
      "SELECT 1 FROM jobs WHERE series = ? AND id >= ? AND purpose = 'main' AND label = '' AND "
      "verdict IN ('passed', 'failed', 'regressed')";
  return database_of(store).query(kSql, series, first).next();
}

std::vector<JobId> main_jobs_before(Store& store, const std::string& series, RunId run, size_t most) {
  constexpr auto kSql =
      "SELECT id FROM jobs INDEXED BY main_jobs_by_series WHERE series = ? AND run < ? AND purpose = 'main' AND "
      "label = '' AND verdict IN ('passed', 'failed', 'regressed') ORDER BY id DESC LIMIT ?";
  return database_of(store).query(kSql, series, run, most).all<JobId>();
}

}  // namespace shakedown::store
