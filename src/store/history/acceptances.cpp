#include "store/history/acceptances.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "store/database.h"

namespace shakedown::store {
namespace {

std::vector<Acceptance> recorded_acceptances(Database& database, const std::string& uuid) {
  std::vector<Acceptance> all;
  Query rows = database.query(
      "SELECT id, reason, made_by, time, undone, undone_by FROM acceptances WHERE id IN (SELECT acceptance FROM "
      "accepted_entries WHERE uuid = ?) ORDER BY id",
      uuid);
  for (Acceptance it; rows.next(it.id, it.reason, it.by, it.time, it.undone, it.undone_by);) {
    Acceptance& acceptance = all.emplace_back(it);
    Query runs =
        database.query("SELECT uuid, job, metrics FROM accepted_entries WHERE acceptance = ? ORDER BY position", it.id);
    for (AcceptedRun run; runs.next(run.uuid, run.job, run.metrics);) acceptance.runs.push_back(run);
  }
  return all;
}

// An entry is accepted once all its regressed metrics are.
void follow_acceptances(Database& database, const std::string& uuid) {
  std::vector<std::string> of_entry;
  std::map<std::string, std::vector<std::string>> of_metrics;
  const auto add = [](std::vector<std::string>& reasons, const std::string& reason) {
    if (std::ranges::count(reasons, reason) == 0) reasons.push_back(reason);
  };
  for (const Acceptance& acceptance : recorded_acceptances(database, uuid)) {
    if (acceptance.undone) continue;
    add(of_entry, acceptance.reason);
    for (const std::string& metric : std::ranges::find(acceptance.runs, uuid, &AcceptedRun::uuid)->metrics)
      add(of_metrics[metric], acceptance.reason);
  }
  const auto entry = database.query("SELECT id FROM history WHERE uuid = ?", uuid).first<int64_t>();
  database.execute("UPDATE history_values SET accepted_for = '' WHERE entry = ?", entry);
  for (const auto& [metric, reasons] : of_metrics)
    database.execute("UPDATE history_values SET accepted_for = ? WHERE entry = ? AND metric = ?", join(reasons, "; "),
                     entry, metric);
  database.execute(
      "UPDATE history SET accepted = iif(EXISTS (SELECT 1 FROM history_values WHERE entry = ?2 AND regressed AND "
      "accepted_for = ''), '', ?1) WHERE id = ?2",
      join(of_entry, "; "), entry);
}

void store_accepted_run(Database& database, Acceptance& acceptance, AcceptedRun run) {
  database.execute("INSERT INTO accepted_entries VALUES (?, ?, ?, ?, ?)", acceptance.id, acceptance.runs.size(),
                   run.uuid, run.job, run.metrics);
  follow_acceptances(database, acceptance.runs.emplace_back(std::move(run)).uuid);
}

}  // namespace

std::vector<Acceptance> acceptances_of(Store& store, const HistoryEntry& entry) {
  std::vector<Acceptance> all = recorded_acceptances(database_of(store), entry.uuid);
  if (!all.empty() || entry.accepted.empty()) return all;
  AcceptedRun run{entry.uuid, entry.job};
  for (const HistoryValue& value : entry.values) {
    if (value.regressed) run.metrics.push_back(value.metric);
  }
  return {{.reason = entry.accepted, .runs = {std::move(run)}}};
}

JobId first_accepted_with(Store& store, JobId job) {
  constexpr auto kSql =
      "SELECT min(job) FROM accepted_entries WHERE position = 0 AND acceptance IN (SELECT acceptance FROM "
      "accepted_entries JOIN acceptances ON id = acceptance WHERE job = ? AND undone IS NULL)";
  return database_of(store).query(kSql, job).first<JobId>().value_or(job);
}

void add_acceptance(Store& store, Acceptance& acceptance) {
  Database& database = database_of(store);
  database.execute("INSERT INTO acceptances (reason, made_by, time) VALUES (?, ?, ?)", acceptance.reason, acceptance.by,
                   acceptance.time);
  acceptance.id = database.last_id();
}

void add_accepted_run(Store& store, Acceptance& acceptance, const HistoryEntry& entry,
                      std::vector<std::string> metrics) {
  store_accepted_run(database_of(store), acceptance, {entry.uuid, entry.job, std::move(metrics)});
}

void adopt_acceptance(Store& store, const HistoryEntry& entry) {
  for (Acceptance& acceptance : acceptances_of(store, entry)) {
    if (acceptance.id != 0) return;
    AcceptedRun run = std::move(acceptance.runs.front());
    acceptance.runs.clear();
    add_acceptance(store, acceptance);
    store_accepted_run(database_of(store), acceptance, std::move(run));
  }
}

void save_undoing(Store& store, const Acceptance& acceptance) {
  Database& database = database_of(store);
  database.execute("UPDATE acceptances SET undone = ?, undone_by = ? WHERE id = ?", acceptance.undone,
                   acceptance.undone_by, acceptance.id);
  for (const AcceptedRun& run : acceptance.runs) follow_acceptances(database, run.uuid);
}

}  // namespace shakedown::store
