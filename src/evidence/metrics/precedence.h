// Which of two values for one step counts, in whatever order they were read.
#pragma once

#include "evidence/metrics/tracks.h"

namespace shakedown::evidence {

bool replaces(const Sample& newcomer, const Sample& present, const MetricTraits& metric,
              const std::deque<Writer>& writers);

}  // namespace shakedown::evidence
