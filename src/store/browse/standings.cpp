#include "store/browse/standings.h"

#include <algorithm>

namespace shakedown::store {
namespace {

#define SHAKEDOWN_MAIN_JOBS(index) " FROM jobs INDEXED BY " index " WHERE purpose = 'main' AND label = '' AND "

bool is_good(const PastJob& job) { return job.verdict == Verdict::passed || job.accepted; }

JobId id_in(Query row, JobId otherwise) { return row.next() && !row.is_null(0) ? row.integer(0) : otherwise; }

}  // namespace

std::vector<std::string> Standings::all_series() {
  // One seek for each series; DISTINCT would read an entry for each job.
  std::vector<std::string> all;
  while (true) {
    Query row =
        database_.query("SELECT series" SHAKEDOWN_MAIN_JOBS("main_jobs_by_series") "series > ? ORDER BY series LIMIT 1",
                        all.empty() ? "" : all.back());
    if (!row.next()) return all;
    all.push_back(row.text(0));
  }
}

bool Standings::is_accepted(const std::string& series, JobId job) {
  return database_
      .query("SELECT 1 FROM history INDEXED BY accepted_jobs WHERE accepted != '' AND series = ? AND job = ?", series,
             job)
      .next();
}

PastJob Standings::read(const std::string& series, const Query& row) {
  PastJob job{row.integer(0), row.integer(1), {}, enum_named<Verdict>(row.text(2)), row.integer(3) != 0};
  const auto [time, fresh] = run_times_.try_emplace(job.run);
  if (fresh) time->second = Time(Duration(id_in(database_.query("SELECT started FROM runs WHERE id = ?", job.run), 0)));
  job.time = time->second;
  job.accepted = job.verdict == Verdict::regressed && is_accepted(series, job.id);
  return job;
}

std::vector<PastJob> Standings::recent(const std::string& series, size_t most, JobId before) {
  std::vector<PastJob> jobs;
  Query rows = database_.query("SELECT id, run, verdict, quarantined" SHAKEDOWN_MAIN_JOBS(
                                   "main_jobs_by_series") "series = ? AND id < ? ORDER BY id DESC LIMIT ?",
                               series, before, most);
  while (rows.next()) jobs.push_back(read(series, rows));
  std::ranges::reverse(jobs);
  return jobs;
}

std::optional<PastJob> Standings::load(const std::string& series, JobId id) {
  Query row = database_.query("SELECT id, run, verdict, quarantined FROM jobs WHERE id = ?", id);
  return row.next() ? std::optional(read(series, row)) : std::nullopt;
}

JobId Standings::last_with(const std::string& series, Verdict verdict, JobId before) {
  return id_in(
      database_.query("SELECT id" SHAKEDOWN_MAIN_JOBS(
                          "main_jobs_by_verdict") "series = ? AND verdict = ? AND id < ? ORDER BY id DESC LIMIT 1",
                      series, name_of(verdict), before),
      0);
}

JobId Standings::first_with(const std::string& series, Verdict verdict, JobId after) {
  return id_in(database_.query("SELECT id" SHAKEDOWN_MAIN_JOBS(
                                   "main_jobs_by_verdict") "series = ? AND verdict = ? AND id > ? ORDER BY id LIMIT 1",
                               series, name_of(verdict), after),
               INT64_MAX);
}

std::optional<PastJob> Standings::last_good(const std::string& series, JobId before) {
  const JobId accepted = id_in(
      database_.query("SELECT max(job) FROM history INDEXED BY accepted_jobs WHERE accepted != '' AND series = ? AND "
                      "job < ?",
                      series, before),
      0);
  return load(series, std::max(accepted, last_with(series, Verdict::passed, before)));
}

std::optional<SeriesStanding> Standings::of(const std::string& series, size_t most_recent, JobId before) {
  SeriesStanding standing{recent(series, most_recent, before)};
  if (standing.recent.empty()) return std::nullopt;
  standing.decisive = standing.recent.back();
  if (is_good(standing.decisive)) return standing;

  const std::optional<PastJob> good = last_good(series, before);
  const JobId good_id = good ? good->id : 0;
  for (const auto& verdicts : {std::vector{Verdict::failed, Verdict::regressed},
                               std::vector{Verdict::infra, Verdict::skipped, Verdict::cancelled}}) {
    JobId first = INT64_MAX, last = 0;
    for (const Verdict verdict : verdicts) {
      first = std::min(first, first_with(series, verdict, good_id));
      last = std::max(last, last_with(series, verdict, before));
    }
    if (last <= good_id) continue;
    standing.decisive = *load(series, last);
    standing.first_bad = load(series, first);
    standing.last_good = good;
    return standing;
  }
  if (good) standing.decisive = *good;  // all since are unfinished
  return standing;
}

}  // namespace shakedown::store
