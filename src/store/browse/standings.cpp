#include "store/browse/standings.h"

#include <algorithm>
#include <tuple>

#include "model/green.h"
#include "store/database.h"

namespace shakedown::store {
namespace {

#define SHAKEDOWN_MAIN_JOBS(index) " FROM jobs INDEXED BY " index " WHERE purpose = 'main' AND label = '' AND "
#define SHAKEDOWN_SELECT_PAST "SELECT id, run, verdict, quarantined," SHAKEDOWN_COMPARISON
#define SHAKEDOWN_ACCEPTED " FROM history INDEXED BY accepted_jobs WHERE accepted != '' AND series = ? AND "

bool is_good(const PastJob& job) { return is_green(job.verdict, job.comparison) || job.accepted; }

}  // namespace

std::vector<std::string> Standings::all_series() {
  return database_.distinct(
      "SELECT series" SHAKEDOWN_MAIN_JOBS("main_jobs_by_series") "series > ? ORDER BY series LIMIT 1");
}

bool Standings::is_accepted(const std::string& series, JobId job, std::optional<Verdict> verdict) {
  return verdict == Verdict::regressed && database_.query("SELECT 1" SHAKEDOWN_ACCEPTED "job = ?", series, job).next();
}

std::optional<PastJob> Standings::next_of(const std::string& series, Query& rows) {
  PastJob job;
  if (!rows.next(job.id, job.run, job.verdict, job.quarantined, job.comparison)) return std::nullopt;
  const auto [run, fresh] = runs_.try_emplace(job.run);
  if (fresh)
    database_.query("SELECT started, git ->> 'commit' FROM runs WHERE id = ?", job.run)
        .next(run->second.first, run->second.second);
  std::tie(job.time, job.commit) = run->second;
  job.accepted = is_accepted(series, job.id, job.verdict);
  return job;
}

std::vector<PastJob> Standings::recent(const std::string& series, size_t most, JobId before) {
  std::vector<PastJob> jobs;
  Query rows = database_.query(
      SHAKEDOWN_SELECT_PAST SHAKEDOWN_MAIN_JOBS("main_jobs_by_series") "series = ? AND id < ? ORDER BY id DESC LIMIT ?",
      series, before, most);
  while (const auto job = next_of(series, rows)) jobs.push_back(*job);
  std::ranges::reverse(jobs);
  return jobs;
}

std::optional<PastJob> Standings::load(const std::string& series, JobId id) {
  Query row = database_.query(SHAKEDOWN_SELECT_PAST "FROM jobs WHERE id = ?", id);
  return next_of(series, row);
}

JobId Standings::last_with(const std::string& series, Verdict verdict, JobId before) {
  constexpr auto kSql = "SELECT id" SHAKEDOWN_MAIN_JOBS(
      "main_jobs_by_verdict") "series = ? AND verdict = ? AND id < ? AND NOT" SHAKEDOWN_WITHDRAWN
                              "ORDER BY id DESC LIMIT 1";
  return database_.query(kSql, series, verdict, before).first<JobId>().value_or(0);
}

JobId Standings::first_with(const std::string& series, Verdict verdict, JobId after) {
  constexpr auto kSql = "SELECT id" SHAKEDOWN_MAIN_JOBS(
      "main_jobs_by_verdict") "series = ? AND verdict = ? AND id > ? AND NOT" SHAKEDOWN_WITHDRAWN "ORDER BY id LIMIT 1";
  return database_.query(kSql, series, verdict, after).first<JobId>().value_or(INT64_MAX);
}

// A job may have been broken for a year, so if its latest runs and the first are alike, those between are not read.
JobId Standings::first_alike(const std::string& series, JobId first, JobId last) {
  constexpr size_t kAlwaysRead = 10;
  const auto way_of = [&](JobId id) {
    const auto failure = database_.query("SELECT failure FROM jobs WHERE id = ?", id).first<Failure>();
    return failure ? fingerprint(*failure) : "";
  };
  if (first == last) return last;
  const std::string way = way_of(last);
  Query rows = database_.query(
      "SELECT id" SHAKEDOWN_MAIN_JOBS("main_jobs_by_series") "series = ? AND id >= ? AND id < ? AND verdict IN ('failed', 'regressed') ORDER BY id DESC",
      series, first, last);
  size_t read = 0;
  for (JobId id = 0; rows.next(id) && way_of(id) == way; last = id) {
    if (++read == kAlwaysRead && way_of(first) == way) return first;
  }
  return last;
}

std::optional<PastJob> Standings::last_good(const std::string& series, JobId before) {
  const JobId accepted =
      database_.query("SELECT max(job)" SHAKEDOWN_ACCEPTED "job < ?", series, before).first<JobId>().value_or(0);
  while ((before = last_with(series, Verdict::passed, before)) > accepted) {
    if (const auto job = load(series, before); is_good(*job)) return job;
  }
  return load(series, accepted);
}

std::optional<Standing> Standings::of(const std::string& series, size_t most_recent, JobId before) {
  Standing standing{recent(series, most_recent, before)};
  if (standing.recent.empty()) return std::nullopt;
  standing.decisive = standing.recent.back();
  if (is_good(standing.decisive)) return standing;

  const std::optional<PastJob> good = last_good(series, before);
  const JobId good_id = good ? good->id : 0;
  // One that passed after the last good one is undecided.
  using enum Verdict;
  for (const auto& verdicts : {std::vector{failed, regressed}, std::vector{infra, skipped, cancelled, passed}}) {
    JobId first = INT64_MAX, last = 0;
    for (const Verdict verdict : verdicts) {
      first = std::min(first, first_with(series, verdict, good_id));
      last = std::max(last, last_with(series, verdict, before));
    }
    if (last <= good_id) continue;
    standing.decisive = *load(series, last);
    standing.first_bad = standing.first_not_good = load(series, first);
    if (is_broken(standing.decisive.verdict)) standing.first_bad = load(series, first_alike(series, first, last));
    standing.last_good = good;
    return standing;
  }
  if (good) standing.decisive = *good;  // all since are unfinished, or were withdrawn
  return standing;
}

}  // namespace shakedown::store
