#include "store/browse/summaries.h"

#include "base/json.h"
#include "store/encoding.h"

namespace shakedown::store {
namespace {

#define SHAKEDOWN_SELECT_SUMMARIES                                                                                \
  "SELECT id, run, name, series, spec ->> 'test', spec ->> '$.stack.name', spec ->> '$.target.name', "            \
  "spec ->> 'owner', spec -> 'tags', label, parent, verdict, quarantined, verdict IS NULL AND EXISTS (SELECT "    \
  "1 FROM attempts WHERE job = id AND started IS NOT NULL AND ended IS NULL), failure, reason, changed, queued, " \
  "ran FROM jobs "

JobSummary read_summary(const Query& row) {
  JobSummary job{row.integer(0), row.integer(1), row.text(2), row.text(3),
                 row.text(4),    row.text(5),    row.text(6), row.text(7)};
  if (!row.is_null(8)) parse_json(row.text(8), "the store").get_to(job.tags);
  job.label = row.text(9);
  job.parent = row.integer(10);
  job.verdict = enum_named<Verdict>(row.text(11));
  job.quarantined = row.integer(12) != 0;
  job.started = row.integer(13) != 0;
  if (!row.is_null(14)) parse_json(row.text(14), "the store").get_to(job.failure);
  job.reason = row.text(15);
  parse_json(row.text(16), "the store").get_to(job.changed);
  job.queued = Duration(row.integer(17));
  job.ran = Duration(row.integer(18));
  return job;
}

}  // namespace

std::optional<JobSummary> summarise_job(Database& database, JobId id) {
  Query row = database.query(SHAKEDOWN_SELECT_SUMMARIES "WHERE id = ?", id);
  return row.next() ? std::optional(read_summary(row)) : std::nullopt;
}

std::vector<JobSummary> summarise_jobs(Database& database, RunId run) {
  std::vector<JobSummary> jobs;
  Query rows = database.query(SHAKEDOWN_SELECT_SUMMARIES "WHERE run = ? ORDER BY id", run);
  while (rows.next()) jobs.push_back(read_summary(rows));
  return jobs;
}

bool has_run(Database& database, RunId id) { return database.query("SELECT 1 FROM runs WHERE id = ?", id).next(); }

RunSummary summarise_run(Store& store, RunId id) {
  Database& database = store.database();
  RunSummary summary{store.load_run(id, false)};
  summary.owned = !summary.run.ended && store.is_owned(id);
  Query first = database.query("SELECT purpose FROM jobs WHERE run = ? ORDER BY id LIMIT 1", id);
  if (first.next()) summary.purpose = stored_enum<Purpose>(first.text(0));

  const auto add_kind = [&](JobRecord like, size_t count) {
    summary.run.jobs.push_back(std::move(like));
    summary.counts.push_back(count);
  };
  Query kinds = database.query(
      "SELECT verdict, quarantined, count(*) FROM jobs INDEXED BY verdicts_by_run WHERE run = ? AND label = '' "
      "GROUP BY 1, 2",
      id);
  while (kinds.next())
    add_kind({.verdict = enum_named<Verdict>(kinds.text(0)), .quarantined = kinds.integer(1) != 0}, kinds.integer(2));
  // A comparison that could not decide keeps a run from passing. These jobs are counted above already.
  Query compared = database.query(
      "SELECT DISTINCT verdict, quarantined, diff ->> 'verdict' FROM jobs "
      "INDEXED BY compared_jobs WHERE run = ? AND diff != '' AND label = ''",
      id);
  while (compared.next()) {
    add_kind({.verdict = enum_named<Verdict>(compared.text(0)),
              .quarantined = compared.integer(1) != 0,
              .diff = ComparisonRecord{enum_named<Sameness>(compared.text(2)).value_or(Sameness::unknown)}},
             0);
  }
  return summary;
}

std::vector<RunId> runs_before(Database& database, RunId before, size_t most) {
  std::vector<RunId> ids;
  Query rows = database.query("SELECT id FROM runs WHERE id < ? ORDER BY id DESC LIMIT ?", before, most);
  while (rows.next()) ids.push_back(rows.integer(0));
  return ids;
}

}  // namespace shakedown::store
