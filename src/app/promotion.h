// What a stack gets once all its jobs have passed: its new lock becomes its lock file, and its image gets its tags.
#pragma once

#include <string>
#include <vector>

#include "model/records.h"
#include "stack/build/prepare.h"

namespace shakedown::app {

// Returns a sentence for each stack; none unless the run is to promote. A failure in quarantine also holds a lock
// back.
std::vector<std::string> promote_locks(const fs::path& home, const RunRecord& run);

// The run's publications, with what came of each that was owed. Blocks.
std::vector<Publication> publish_images(const RunRecord& run, bool cancelled, const stack::PrepareOptions& options);

}  // namespace shakedown::app
