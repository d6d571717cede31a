// The saves, restores and compilations that a job's training waited for, each once however many hosts logged it.
#pragma once

#include <vector>

#include "judge/goodput/courses.h"

namespace shakedown::judge {

struct Pause {
  const TimedEvent* event = nullptr;  // of the process that took longest
  double seconds = 0;
  std::optional<double> ends;
};

// Those whose length is known. They point into the attempts.
std::vector<Pause> pauses_of(const std::vector<TimedAttempt>& attempts);

}  // namespace shakedown::judge
