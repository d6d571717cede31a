#include "store/history/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/hash.h"
#include "base/text.h"
#include "model/compile_only.h"
#include "model/names.h"
#include "store/database.h"

namespace shakedown::store {
namespace {

// The entries that a job is compared with. Takes its series, accelerator, hosts and id.
#define SHAKEDOWN_SAME_JOB \
  " series = ?1 AND coalesce(accelerator, ?2) = ?2 AND coalesce(hosts, ?3) = ?3 AND job IS NOT ?4 "
#define SHAKEDOWN_IS_GOOD " (verdict = 'passed' OR accepted != '') "

template <typename... More>
Query query_for(Database& database, std::string_view sql, const JobRecord& job, const More&... more) {
  return database.query(sql, series_of(job.spec), job.spec.where.accelerator, job.spec.where.hosts_stood_for(), job.id,
                        more...);
}

}  // namespace

RunPlace place_of(const Provenance& provenance) {
  const std::set<std::string> machines(provenance.machines.begin(), provenance.machines.end());
  return {provenance.hardware, join(std::vector(machines.begin(), machines.end()), " ")};
}

HistoryEntry entry_of(const JobRecord& job, Verdict verdict, Time run_started) {
  HistoryEntry entry{
      .uuid = sha256_hex(fmt::format("{} {} {}", run_started.time_since_epoch().count(), job.id, job.spec.name)),
      .name = history_name(job.spec),
      .accelerator = job.spec.where.accelerator,
      .hosts = job.spec.where.hosts_stood_for(),
      .job = job.id,
      .time = run_started,
      .verdict = verdict,
      .commit = job.provenance.git.commit,
      .owner = job.spec.owner,
      .metadata = {{"run_id", std::to_string(job.run)},
                   {"num_slices", std::to_string(job.spec.where.slices)},
                   {"stack", job.spec.work.stack.name},
                   {"target", job.spec.where.target.name}}};
  for (const AxisValue& axis : job.spec.matrix) entry.metadata.emplace(axis.axis, axis.value);
  if (job.failure) entry.metadata["cause"] = name_of(job.failure->cause);
  for (const MetricRecord& each : job.metrics)
    entry.values.push_back({.metric = each.metric.name, .value = each.metric.value, .better = each.metric.better});
  return entry;
}

void record_unjudged_jobs(Store& store) {
  std::vector<HistoryEntry> entries;
  Query rows = database_of(store).query(
      "SELECT jobs.id, started FROM jobs JOIN runs ON runs.id = run WHERE purpose = 'main' AND label = '' AND "
      "verdict IN ('infra', 'skipped', 'cancelled') AND jobs.id NOT IN (SELECT job FROM history WHERE job IS NOT "
      "NULL)");
  for (JobId id = 0; rows.next(id);) {
    const JobRecord job = store.load_job(id);
    entries.push_back(entry_of(job, *job.verdict, rows.get<Time>(1)));
  }
  History(store).import(entries);
}

void History::insert(const HistoryEntry& entry) {
  database_.execute("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", entry.uuid,
                    canonical_name(entry.name), entry.name, entry.imported_as, entry.accelerator, entry.hosts,
                    entry.job, entry.time, entry.verdict, entry.commit, entry.owner, entry.metadata, entry.accepted);
  const int64_t id = database_.last_id();
  for (const HistoryValue& value : entry.values) {
    database_.execute("INSERT OR REPLACE INTO history_values VALUES (?, ?, ?, ?, ?, ?, ?, ?)", id, value.metric,
                      value.imported_as, value.value, value.rerun, value.better, value.regressed, value.accepted);
  }
}

void History::record(const HistoryEntry& entry) {
  database_.transaction([&] {
    database_.execute("DELETE FROM history WHERE uuid = ?", entry.uuid);
    database_.execute(
        "UPDATE history SET accelerator = ?1, hosts = ?2 WHERE series = ?3 AND hosts IS NULL AND coalesce(accelerator, "
        "?1) = ?1",
        entry.accelerator, entry.hosts, canonical_name(entry.name));
    insert(entry);
  });
}

size_t History::import(const std::vector<HistoryEntry>& entries) {
  size_t added = 0;
  database_.transaction([&] {
    for (const HistoryEntry& entry : entries) {
      if (database_.query("SELECT 1 FROM history WHERE uuid = ?", entry.uuid).next()) continue;
      insert(entry);
      ++added;
    }
  });
  return added;
}

const RunPlace& History::stored_place(JobId job, bool of_rerun) {
  const auto [known, is_new] = places_.try_emplace({job, of_rerun});
  if (!is_new) return known->second;
  Query row = database_.query(
      "SELECT provenance ->> 'hardware', provenance ->> 'machines' FROM jobs WHERE id = iif(?2, (SELECT max(id) FROM "
      "jobs WHERE run = (SELECT run FROM jobs WHERE id = ?1) AND parent = ?1 AND purpose = 'confirmation'), ?1)",
      job, of_rerun);
  if (Provenance it; row.next(it.hardware, it.machines)) known->second = place_of(it);
  return known->second;
}

MetricPast History::past_of(const JobRecord& job, const std::string& metric, Time before) {
  Query rows =
      query_for(database_,
                "SELECT value, rerun, regressed, better, " SHAKEDOWN_IS_GOOD
                "OR accepted_for != '', job, metadata ->> 'ran_on_hardware', metadata ->> 'ran_on_machines' "
                "FROM history JOIN history_values ON entry = id WHERE" SHAKEDOWN_SAME_JOB
                "AND metric = ?5 AND time < ?6 AND verdict IN ('passed', 'regressed') ORDER BY time DESC, id DESC",
                job, metric, before);
  MetricPast past{.new_places = {place_of(job.provenance)}};
  std::optional<size_t> since_acceptance;
  HistoryValue it;
  bool good = false;
  JobId id = 0;
  RunPlace told;  // by an entry that came from a server without its job
  const auto place = [&](bool of_rerun) { return id == 0 ? told : stored_place(id, of_rerun); };
  for (bool latest = true;
       past.values.size() < kRunsRemembered &&
       rows.next(it.value, it.rerun, it.regressed, it.better, good, id, told.hardware, told.machines);
       latest = false) {
    if (latest && it.regressed && !good) {
      past.open_regression = it.value;
      past.open_place = place(false);
    }
    // While one metric is red, the others' values may be its side effects.
    if (!good || is_too_good(metric, it.better, it.value)) continue;
    if (it.rerun && !is_too_good(metric, it.better, *it.rerun)) {
      past.values.push_back(*it.rerun);
      past.places.push_back(place(true));
    }
    past.values.push_back(it.value);
    past.places.push_back(place(false));
    if (it.regressed && !since_acceptance) since_acceptance = past.values.size();
  }
  std::ranges::reverse(past.values);
  std::ranges::reverse(past.places);
  past.accepted_from = past.values.size() - since_acceptance.value_or(past.values.size());
  return past;
}

std::optional<JobId> History::last_good_job_here(const JobRecord& job, bool whole) {
  return query_for(database_,
                   "SELECT job FROM history WHERE" SHAKEDOWN_SAME_JOB "AND job IS NOT NULL AND" SHAKEDOWN_IS_GOOD
                   "AND (NOT ?5 OR accepted != '' OR NOT EXISTS (SELECT 1 FROM jobs, json_each(doubts) "
                   "WHERE jobs.id = job AND value ->> 'kind' = 'less-evidence')) ORDER BY time DESC, id DESC LIMIT 1",
                   job, whole)
      .first<JobId>();
}

std::optional<JobId> History::last_good_job(const JobRecord& job) {
  if (const auto id = last_good_job_here(job, false)) return id;
  // A job that fails on new hardware last passed on the old.
  Query any = database_.query("SELECT job FROM history WHERE series = ? AND job != ? AND" SHAKEDOWN_IS_GOOD
                              "ORDER BY time DESC, id DESC LIMIT 1",
                              series_of(job.spec), job.id);
  return any.first<JobId>();
}

bool History::has_good_entry(const JobRecord& job) {
  return query_for(database_, "SELECT 1 FROM history WHERE" SHAKEDOWN_SAME_JOB "AND" SHAKEDOWN_IS_GOOD, job).next();
}

std::vector<std::string> History::unsteady_dimensions(const std::string& name) {
  return database_.query("SELECT dimension FROM unsteady_dimensions WHERE series = ?", canonical_name(name))
      .all<std::string>();
}

void History::add_unsteady_dimension(const std::string& name, const std::string& dimension) {
  database_.execute("INSERT OR IGNORE INTO unsteady_dimensions VALUES (?, ?)", canonical_name(name), dimension);
}

bool History::is_broken(const std::string& name) {
  Query last = database_.query("SELECT NOT" SHAKEDOWN_IS_GOOD
                               "FROM history WHERE series = ? AND "
                               "verdict IN ('passed', 'failed', 'regressed') ORDER BY time DESC, id DESC LIMIT 1",
                               canonical_name(name));
  return last.first<bool>().value_or(false);
}

std::vector<std::string> History::names() {
  return database_.query("SELECT name, max(time) FROM history GROUP BY series ORDER BY series").all<std::string>();
}

std::vector<HistoryValue> History::values_of(int64_t entry) {
  std::vector<HistoryValue> values;
  Query rows = database_.query(
      "SELECT metric, value, rerun, better, regressed, imported_as, accepted_for FROM history_values WHERE entry = ? "
      "ORDER BY metric",
      entry);
  for (HistoryValue it; rows.next(it.metric, it.value, it.rerun, it.better, it.regressed, it.imported_as, it.accepted);)
    values.push_back(it);
  return values;
}

#define SHAKEDOWN_SELECT_ENTRIES                                                                             \
  "SELECT id, uuid, name, imported_as, accelerator, hosts, job, time, verdict, commit_id, owner, metadata, " \
  "accepted FROM history WHERE series = ? "

std::vector<HistoryEntry> History::read_entries(Query rows) {
  std::vector<HistoryEntry> entries;
  int64_t id = 0;
  for (HistoryEntry it; rows.next(id, it.uuid, it.name, it.imported_as, it.accelerator, it.hosts, it.job, it.time,
                                  it.verdict, it.commit, it.owner, it.metadata, it.accepted);)
    entries.emplace_back(std::exchange(it, {})).values = values_of(id);
  std::ranges::reverse(entries);
  return entries;
}

std::vector<HistoryEntry> History::entries(const std::string& name, size_t most) {
  return read_entries(
      database_.query(SHAKEDOWN_SELECT_ENTRIES "ORDER BY time DESC, id DESC LIMIT ?", canonical_name(name), most));
}

std::optional<HistoryEntry> History::entry(const std::string& name, JobId job) {
  auto found = read_entries(
      database_.query(SHAKEDOWN_SELECT_ENTRIES "AND job = ? ORDER BY time DESC LIMIT 1", canonical_name(name), job));
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

size_t History::rename(const std::string& from, const std::string& to) {
  size_t moved = 0;
  database_.transaction([&] {
    const std::string old_series = canonical_name(from);
    const std::string new_series = canonical_name(to);
    Query rows = database_.query("UPDATE history SET series = ?, name = ? WHERE series = ? RETURNING 1", new_series, to,
                                 old_series);
    while (rows.next()) ++moved;
    // The past of its test cases goes by this.
    database_.execute("UPDATE jobs SET series = ? WHERE series = ?", new_series, old_series);
  });
  return moved;
}

std::vector<std::pair<std::string, std::optional<JobId>>> History::absent_from(RunId run) {
  std::vector<std::pair<std::string, std::optional<JobId>>> absent;
  Query rows = database_.query(
      "SELECT name, job, max(time) FROM history WHERE series NOT IN (SELECT series FROM jobs WHERE run = ?) GROUP BY "
      "series",
      run);
  for (std::string name; rows.next(name);) absent.emplace_back(name, rows.get<std::optional<JobId>>(1));
  return absent;
}

}  // namespace shakedown::store
