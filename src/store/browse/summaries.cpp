#include "store/browse/summaries.h"

#include <tuple>
#include <utility>

#include "store/database.h"

namespace shakedown::store {
namespace {

#define SHAKEDOWN_SELECT_SUMMARIES                                                                                     \
  "SELECT id, run, name, series, spec ->> 'test', spec ->> '$.stack.name', spec ->> '$.target.name', "                 \
  "spec ->> 'owner', spec -> 'tags', label, parent, verdict, quarantined, verdict IS NULL AND EXISTS (SELECT "         \
  "1 FROM attempts WHERE job = id AND started IS NOT NULL AND ended IS NULL), failure, reason, changed, queued, "      \
  "ran, json_array_length(doubts)," SHAKEDOWN_COMPARISON                                                               \
  ", purpose, provenance -> 'git', (SELECT behind FROM main_commits WHERE commit_id = provenance ->> '$.git.commit') " \
  "FROM jobs "

std::vector<JobSummary> read_summaries(Query rows) {
  std::vector<JobSummary> jobs;
  for (JobSummary job;
       rows.next(job.id, job.run, job.name, job.series, job.test, job.stack, job.target, job.owner, job.tags, job.label,
                 job.parent, job.verdict, job.quarantined, job.started, job.failure, job.reason, job.changed,
                 job.queued, job.ran, job.doubts, job.comparison, job.purpose, job.git, job.behind);)
    jobs.push_back(std::exchange(job, {}));
  return jobs;
}

}  // namespace

std::optional<JobSummary> summarise_job(Store& store, JobId id) {
  auto jobs = read_summaries(database_of(store).query(SHAKEDOWN_SELECT_SUMMARIES "WHERE id = ?", id));
  return jobs.empty() ? std::nullopt : std::optional(std::move(jobs[0]));
}

std::vector<JobSummary> summarise_jobs(Store& store, RunId run) {
  return read_summaries(database_of(store).query(SHAKEDOWN_SELECT_SUMMARIES "WHERE run = ? ORDER BY id", run));
}

std::vector<JobSummary> latest_served_jobs(Store& store) {
  return read_summaries(database_of(store).query(
      SHAKEDOWN_SELECT_SUMMARIES
      "WHERE id IN (SELECT (SELECT id FROM jobs WHERE series = served.series AND purpose = 'main' AND label = '' AND "
      "verdict IS NOT NULL AND NOT" SHAKEDOWN_WITHDRAWN
      "ORDER BY id DESC LIMIT 1) FROM served_jobs AS served) ORDER BY series"));
}

std::map<std::string, double> metric_values(Store& store, JobId job) {
  std::map<std::string, double> values;
  Query rows = database_of(store).query("SELECT name, value FROM metrics WHERE job = ? ORDER BY position", job);
  for (std::pair<std::string, double> metric; rows.next(metric.first, metric.second);) values.insert(metric);
  return values;
}

AttemptCounts count_attempts(Store& store, JobId job) {
  AttemptCounts counts;
  database_of(store)
      .query("SELECT max(number), max(hosts) FROM attempts WHERE job = ?", job)
      .next(counts.attempts, counts.hosts);
  return counts;
}

bool has_run(Store& store, RunId id) { return database_of(store).query("SELECT 1 FROM runs WHERE id = ?", id).next(); }

RunSummary summarise_run(Store& store, RunId id) {
  Database& database = database_of(store);
  RunSummary summary{store.load_run(id, false)};
  summary.owned = !summary.run.ended && store.is_owned(id);
  summary.purpose = database.query("SELECT purpose FROM jobs WHERE run = ? ORDER BY id LIMIT 1", id).first<Purpose>();
  // The first count reads an index alone. Jobs that were compared then move from it to kinds of their own.
  std::map<std::tuple<std::optional<Verdict>, bool, std::optional<Sameness>>, size_t> kinds;
  std::optional<Verdict> verdict;
  bool quarantined = false;
  size_t count = 0;
  Query all = database.query(
      "SELECT verdict, quarantined, count(*) FROM jobs INDEXED BY verdicts_by_run WHERE run = ? AND label = '' GROUP "
      "BY 1, 2",
      id);
  while (all.next(verdict, quarantined, count)) kinds[{verdict, quarantined, std::nullopt}] = count;
  Query compared = database.query("SELECT verdict, quarantined," SHAKEDOWN_COMPARISON
                                  "FROM jobs INDEXED BY compared_jobs WHERE run = ? AND diff != '' AND label = ''",
                                  id);
  for (std::optional<Sameness> comparison; compared.next(verdict, quarantined, comparison);) {
    ++kinds[{verdict, quarantined, comparison}];
    const auto plain = kinds.find({verdict, quarantined, std::nullopt});
    if (plain != kinds.end() && --plain->second == 0) kinds.erase(plain);
  }
  for (const auto& [kind, jobs] : kinds) {
    JobRecord& like =
        summary.run.jobs.emplace_back(JobRecord{.verdict = std::get<0>(kind), .quarantined = std::get<1>(kind)});
    if (std::get<2>(kind)) like.diff = ComparisonRecord{*std::get<2>(kind)};
    summary.counts.push_back(jobs);
  }
  return summary;
}

std::vector<RunId> runs_before(Store& store, RunId before, size_t most) {
  return database_of(store)
      .query("SELECT id FROM runs WHERE id < ? ORDER BY id DESC LIMIT ?", before, most)
      .all<RunId>();
}

std::map<RunId, size_t> unfinished_runs(Store& store) {
  std::map<RunId, size_t> runs;
  Query rows = database_of(store).query(
      "SELECT id, (SELECT count(*) FROM jobs WHERE run = runs.id AND verdict IS NULL) FROM runs WHERE ended IS NULL");
  for (std::pair<RunId, size_t> run; rows.next(run.first, run.second);) runs.insert(run);
  return runs;
}

}  // namespace shakedown::store
