#include "store/serving/schedules.h"

#include "store/database.h"

namespace shakedown::store {
namespace {

std::vector<Firing> read_firings(Query rows) {
  std::vector<Firing> firings;
  for (Firing it; rows.next(it.schedule, it.due, it.outcome, it.run, it.times, it.detail);) firings.push_back(it);
  return firings;
}

}  // namespace

std::optional<SuiteRecord> load_suite_record(Store& store) {
  Query row = database_of(store).query(
      "SELECT source, file, branch, commit_id, loaded, problem, problem_commit, problem_since FROM served_suite");
  SuiteRecord it;
  if (row.next(it.source, it.file, it.branch, it.commit, it.loaded, it.problem, it.problem_commit, it.problem_since))
    return it;
  return std::nullopt;
}

void save_suite_record(Store& store, const SuiteRecord& suite) {
  database_of(store).execute("REPLACE INTO served_suite VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?)", suite.source, suite.file,
                             suite.branch, suite.commit, suite.loaded, suite.problem, suite.problem_commit,
                             suite.problem_since);
}

std::vector<std::string> served_series(Store& store) {
  return database_of(store).query("SELECT series FROM served_jobs").all<std::string>();
}

void save_served_jobs(Store& store, const std::vector<std::string>& series,
                      const std::vector<ScheduleRecord>& schedules) {
  Database& database = database_of(store);
  database.transaction([&] {
    database.execute_script("DELETE FROM served_jobs; DELETE FROM schedules");
    for (const std::string& each : series) database.execute("INSERT OR IGNORE INTO served_jobs VALUES (?)", each);
    for (const ScheduleRecord& it : schedules)
      database.execute("INSERT INTO schedules VALUES (?, ?, ?, ?, ?)", it.name, it.tests, it.jobs, it.settled, it.next);
  });
}

std::vector<ScheduleRecord> load_schedules(Store& store) {
  std::vector<ScheduleRecord> schedules;
  Query rows = database_of(store).query("SELECT name, tests, jobs, settled, next FROM schedules ORDER BY name");
  for (ScheduleRecord it; rows.next(it.name, it.tests, it.jobs, it.settled, it.next);) schedules.push_back(it);
  return schedules;
}

void save_next_time(Store& store, const std::string& schedule, Time next) {
  database_of(store).execute("UPDATE schedules SET next = ? WHERE name = ?", next, schedule);
}

std::vector<Firing> load_firings(Store& store, Time since, size_t most) {
  return read_firings(
      database_of(store).query("SELECT * FROM firings WHERE due >= ? ORDER BY due DESC LIMIT ?", since, most));
}

std::vector<Firing> load_firings(Store& store, const std::string& schedule, size_t most) {
  return read_firings(
      database_of(store).query("SELECT * FROM firings WHERE schedule = ? ORDER BY due DESC LIMIT ?", schedule, most));
}

int64_t count_firings(Store& store, const std::string& schedule, Firing::Kind outcome) {
  Query row =
      database_of(store).query("SELECT sum(times) FROM firings WHERE schedule = ? AND outcome = ?", schedule, outcome);
  return row.first<int64_t>().value_or(0);
}

std::optional<Time> last_time_met(Store& store, const std::string& schedule, Time until) {
  constexpr auto kSql =
      "SELECT due FROM firings WHERE schedule = ? AND due <= ? AND outcome != 'missed' ORDER BY due DESC LIMIT 1";
  return database_of(store).query(kSql, schedule, until).first<Time>();
}

void settle_again(Store& store, const std::string& schedule, Time settled) {
  Database& database = database_of(store);
  database.transaction([&] {
    database.execute("DELETE FROM firings WHERE schedule = ? AND due > ? AND outcome = 'missed'", schedule, settled);
    database.execute("UPDATE schedules SET settled = ? WHERE name = ?", settled, schedule);
  });
}

void save_firing(Store& store, const Firing& firing) {
  Database& database = database_of(store);
  database.transaction([&] {
    // A time comes twice if the clock was wrong the first time.
    database.execute(
        "INSERT INTO firings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET outcome = ?3, run = ?4, "
        "times = ?5, detail = ?6 WHERE outcome = 'missed' OR ?3 = 'ran'",
        firing.schedule, firing.due, firing.outcome, firing.run, firing.times, firing.detail);
    database.execute("UPDATE schedules SET settled = max(settled, ?) WHERE name = ?", firing.due, firing.schedule);
  });
}

}  // namespace shakedown::store
