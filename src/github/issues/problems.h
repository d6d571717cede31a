// What is broken on the main branch, by cause, and how each scheduled run changes that. Pure.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "model/records.h"
#include "store/serving/schedules.h"

namespace shakedown::github {

// The cause of a schedule's own problem, whose one "job" is the schedule.
inline constexpr const char* kNoRunCause = "no-run";

struct BrokenJob {
  std::string name;
  std::string owner;
  std::string since;  // a date
  RunId run = 0;
  int times = 0;
};

// Jobs that fail for one reason.
struct Problem {
  std::string cause;
  bool infra = false;
  std::string title;
  std::string explanation;                // Markdown, from its latest failure
  std::map<std::string, BrokenJob> jobs;  // by series
};

using Problems = std::map<std::string, Problem>;  // by a key that the same cause has again later

struct ProblemChange {
  enum class Kind {
    opened,
    spread,     // other jobs have it now
    continued,  // the same jobs, once more
    recovered,
    gone  // its last job fails in another way, or has left the suite
  };
  Kind kind = Kind::opened;
  std::string key;
  Problem problem;  // as it last was, if it is over
};

// A job that was skipped, cancelled or undecided says nothing. One in quarantine opens nothing, unless a job outside
// was skipped for it. One that failed for the infrastructure keeps its other problem. Of a run that was asked for by
// hand, the caller leaves out the jobs that have no say.
std::vector<ProblemChange> record_run(Problems& problems, const RunRecord& run);
// The schedule's problem lasts until a run of it that is newer than `latest_run` ends.
std::vector<ProblemChange> record_no_run(Problems& problems, const store::Firing& firing, RunId latest_run);
std::string series_of_schedule(const std::string& schedule);
// Drops the jobs and schedules that the suite no longer has.
std::vector<ProblemChange> keep_only(Problems& problems, const std::set<std::string>& series);

void to_json(Json&, const Problem& value);
void from_json(const Json&, Problem& value);

}  // namespace shakedown::github
