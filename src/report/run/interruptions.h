// A job's interruptions, in words and in JSON.
#pragma once

#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "model/records.h"

namespace shakedown::report {

// Such as "SIGKILL on host 1 after 10 steps; restored step 8, went on from step 9". One for each that was tried.
std::vector<std::string> interruption_lines(const JobRecord& job);
Json interruptions_json(const JobRecord& job);

}  // namespace shakedown::report
