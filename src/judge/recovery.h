// Whether a job recovered from an interruption that its test asked for.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/measurements.h"

namespace shakedown::judge {

struct Comeback {
  std::optional<int64_t> restored_step;
  std::optional<int64_t> resumed_step;
  bool seen = false;  // the logs have a loss or a restore, by which to tell
  std::string fault;  // sentences; empty if there is none
  std::vector<Citation> evidence;
};

// A life is what a job logged from one start to the next, in a new attempt or in place. The interruption came just
// before lives[next]. The job must go on from one of its last two saves, and its loss must carry on.
Comeback judge_recovery(std::span<const Measurements> lives, size_t next);

}  // namespace shakedown::judge
