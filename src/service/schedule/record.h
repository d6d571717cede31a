// What the store holds of schedules, and of the suite that is served.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/records.h"
#include "store/database.h"
#include "suite/plan.h"

namespace shakedown::service {

struct ScheduleRecord {
  std::string name;  // "0 4 * * * Europe/Berlin"
  std::vector<std::string> tests;
  std::vector<std::string> jobs;
  Time settled;  // every time up to this one has its firing, or is from before the schedule
  std::optional<Time> next;
};

// What became of a time at which a schedule was due.
struct Firing {
  enum class Kind {
    ran,
    missed,   // the server was down
    overlap,  // the schedule's last run was still going
    error     // no run could be made
  };
  std::string schedule;
  Time due;
  Kind outcome = Kind::ran;
  std::optional<RunId> run;  // the one that ran, or that was still going
  int64_t times = 1;         // above 1, it stands for earlier missed times too
  std::string detail;
};

struct SuiteRecord {
  std::string source;  // the file that `serve` was given
  std::string file;    // the one in force; empty if none has loaded
  std::string branch;
  std::string commit;
  std::optional<Time> loaded;
  std::string problem;  // why a newer suite is not in force; empty if there is none
  std::string problem_commit;
  std::optional<Time> problem_since;
};

std::string_view name_of(Firing::Kind outcome);

std::vector<ScheduleRecord> load_schedules(store::Database& database);
// These two give the newest first.
std::vector<Firing> load_firings(store::Database& database, Time since, size_t most);
std::vector<Firing> load_firings(store::Database& database, const std::string& schedule, size_t most);
// Nothing if the store was never served.
std::optional<SuiteRecord> load_suite_record(store::Database& database);

// Replaces the stored schedules with the plan's. One that is new counts from `now`.
void adopt_schedules(store::Database& database, const suite::Plan& plan, Time now);
// Also settles its schedule up to that time.
void save_firing(store::Database& database, const Firing& firing);
void save_suite_record(store::Database& database, const SuiteRecord& suite);

}  // namespace shakedown::service
