// `run --promote`: a stack's new lock becomes its lock file only if all its jobs passed.
#pragma once

#include <string>
#include <vector>

#include "model/records.h"

namespace shakedown::app {

// Returns a sentence for each stack; none unless the run is to promote. A failure in quarantine also holds a lock
// back.
std::vector<std::string> promote_locks(const fs::path& home, const RunRecord& run);

}  // namespace shakedown::app
