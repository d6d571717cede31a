// What `serve` keeps of the suite in force: where it is from, its jobs, its schedules, and what became of their times.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace shakedown::store {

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
constexpr auto words_of(Firing::Kind) { return enum_words("ran", "missed", "overlap", "error"); }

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

// Nothing if the store was never served.
std::optional<SuiteRecord> load_suite_record(Store& store);
void save_suite_record(Store& store, const SuiteRecord& suite);
// The series of the suite's jobs.
std::vector<std::string> served_series(Store& store);
// Replaces those, and the schedules.
void save_served_jobs(Store& store, const std::vector<std::string>& series,
                      const std::vector<ScheduleRecord>& schedules);

std::vector<ScheduleRecord> load_schedules(Store& store);
void save_next_time(Store& store, const std::string& schedule, Time next);

// These two give the newest first.
std::vector<Firing> load_firings(Store& store, Time since, size_t most);
std::vector<Firing> load_firings(Store& store, const std::string& schedule, size_t most);
int64_t count_firings(Store& store, const std::string& schedule, Firing::Kind outcome);
// The latest time, up to `until`, at which a server was there for the schedule.
std::optional<Time> last_time_met(Store& store, const std::string& schedule, Time until);
// Moves what is settled, either way, and forgets the later times that were taken for missed.
void settle_again(Store& store, const std::string& schedule, Time settled);
// Also settles its schedule up to that time.
void save_firing(Store& store, const Firing& firing);

}  // namespace shakedown::store
