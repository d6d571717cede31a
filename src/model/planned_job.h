// A job of a plan, before its specification is made.
#pragma once

#include <string>
#include <vector>

#include "model/job_spec.h"

namespace shakedown {

struct PlannedJob {
  std::string name;
  std::string test;
  Matrix matrix;
  std::vector<size_t> needs;           // indexes into the plan's jobs
  bool pulled_in = false;              // not selected, but needed by a job that is
  std::vector<std::string> schedules;  // their names
};

}  // namespace shakedown
