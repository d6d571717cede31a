#include "service/schedule/record.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/json.h"
#include "suite/schedule.h"

namespace shakedown::service {
namespace {

constexpr auto kOutcomeNames = std::to_array<std::string_view>({"ran", "missed", "overlap", "error"});

Firing::Kind outcome_named(std::string_view name) {
  const auto* const found = std::ranges::find(kOutcomeNames, name);
  return found == kOutcomeNames.end() ? Firing::Kind::error : static_cast<Firing::Kind>(found - kOutcomeNames.begin());
}

std::vector<Firing> read_firings(store::Query row) {
  std::vector<Firing> firings;
  while (row.next()) {
    firings.push_back({row.text(0), *row.time(1), outcome_named(row.text(2)),
                       row.is_null(3) ? std::nullopt : std::optional(row.integer(3)), row.integer(4), row.text(5)});
  }
  return firings;
}

}  // namespace

std::string_view name_of(Firing::Kind outcome) { return kOutcomeNames.at(static_cast<size_t>(outcome)); }

std::vector<ScheduleRecord> load_schedules(store::Database& database) {
  const auto names = [](const std::string& text) {
    return parse_json(text, "a stored schedule").get<std::vector<std::string>>();
  };
  std::vector<ScheduleRecord> schedules;
  for (auto row = database.query("SELECT name, tests, jobs, settled, next FROM schedules ORDER BY name"); row.next();)
    schedules.push_back({row.text(0), names(row.text(1)), names(row.text(2)), *row.time(3), row.time(4)});
  return schedules;
}

std::vector<Firing> load_firings(store::Database& database, Time since, size_t most) {
  return read_firings(database.query("SELECT * FROM firings WHERE due >= ? ORDER BY due DESC LIMIT ?", since, most));
}

std::vector<Firing> load_firings(store::Database& database, const std::string& schedule, size_t most) {
  return read_firings(
      database.query("SELECT * FROM firings WHERE schedule = ? ORDER BY due DESC LIMIT ?", schedule, most));
}

std::optional<SuiteRecord> load_suite_record(store::Database& database) {
  auto row = database.query(
      "SELECT source, file, branch, commit_id, loaded, problem, problem_commit, problem_since FROM served_suite");
  if (!row.next()) return std::nullopt;
  return SuiteRecord{row.text(0), row.text(1), row.text(2), row.text(3),
                     row.time(4), row.text(5), row.text(6), row.time(7)};
}

void adopt_schedules(store::Database& database, const suite::Plan& plan, Time now) {
  std::map<std::string, ScheduleRecord> schedules;
  for (const suite::PlannedJob& job : plan.jobs()) {
    for (const std::string& name : job.schedules) {
      ScheduleRecord& schedule = schedules.try_emplace(name, ScheduleRecord{.settled = now}).first->second;
      if (std::ranges::count(schedule.tests, job.test) == 0) schedule.tests.push_back(job.test);
      schedule.jobs.push_back(job.name);
    }
  }
  database.transaction([&] {
    for (const ScheduleRecord& old : load_schedules(database)) {
      if (schedules.contains(old.name)) schedules[old.name].settled = old.settled;
    }
    database.execute("DELETE FROM schedules");
    for (const auto& [name, schedule] : schedules) {
      database.execute("INSERT INTO schedules VALUES (?, ?, ?, ?, ?)", name, dump_json(schedule.tests),
                       dump_json(schedule.jobs), schedule.settled,
                       suite::Schedule::named(name).next_after(schedule.settled));
    }
  });
}

void save_firing(store::Database& database, const Firing& firing) {
  database.transaction([&] {
    database.execute("INSERT OR IGNORE INTO firings VALUES (?, ?, ?, ?, ?, ?)", firing.schedule, firing.due,
                     name_of(firing.outcome), firing.run, firing.times, firing.detail);
    database.execute("UPDATE schedules SET settled = max(settled, ?) WHERE name = ?", firing.due, firing.schedule);
  });
}

void save_suite_record(store::Database& database, const SuiteRecord& suite) {
  database.execute("INSERT OR REPLACE INTO served_suite VALUES (1, ?, ?, ?, ?, ?, ?, ?, ?)", suite.source, suite.file,
                   suite.branch, suite.commit, suite.loaded, suite.problem, suite.problem_commit, suite.problem_since);
}

}  // namespace shakedown::service
