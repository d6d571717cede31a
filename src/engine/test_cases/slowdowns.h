// A test's `slower_cases`: single cases that take longer than they usually do.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/records.h"

namespace shakedown::engine {

// Fails a job that has passed so far. `earlier` has the seconds of each case's earlier passes, and none is empty.
void judge_case_times(const std::map<std::string, std::vector<double>>& earlier, JobRecord& job);

}  // namespace shakedown::engine
