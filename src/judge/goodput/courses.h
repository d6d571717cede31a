// From every process's timeline to the job's: the stints that its training went through, one after another.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "model/timeline.h"

namespace shakedown::judge {

// All times are in seconds since 1970, by one clock.
struct TimedAttempt {
  Timeline timeline;
  // Where the launcher is known.
  std::optional<double> submitted;
  std::optional<double> started;
  std::optional<double> ended;
};

// The training between two restarts, as the process that saw most of it logged it.
struct Course {
  size_t attempt = 0;
  const ProcessLog* process = nullptr;
  Stint stint;                 // each of its steps has a time
  double first_line_time = 0;  // over the logs of all its processes
  double last_line_time = 0;
  int64_t resumed_after = 0;                                    // the step before the first that it took
  int64_t lasting_until = std::numeric_limits<int64_t>::max();  // later steps were taken again
  bool is_restart = false;                                      // as against a first or a further training

  double begins() const { return *stint.steps.front().at.time; }
  double ends() const { return *stint.steps.back().at.time; }
};

struct Courses {
  std::vector<Course> list;  // in order; they point into the attempts
  std::string problem;       // why the steps cannot be laid out in time
};

// A training that got to `promised_steps` was not cut short, so one that follows it from the start is another.
Courses courses_of(const std::vector<TimedAttempt>& attempts, std::optional<int64_t> promised_steps);

}  // namespace shakedown::judge
