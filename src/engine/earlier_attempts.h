// What a job's attempts before this one measured.
#pragma once

#include "backend/backend.h"
#include "engine/job_metrics.h"
#include "model/measurements.h"

namespace shakedown::engine {

// How this attempt's citations name an attempt's folder: "../attempt-1", or nothing for its own.
fs::path cited_folder(const backend::Launch& launch, int attempt);
// From its logs and output, and not the shared folder, which says nothing of who wrote what. Blocks.
Measurements measure_attempt(const backend::Launch& launch, int attempt);
// The same, before it is finished. The launch outlives it.
JobMetrics read_attempt(const backend::Launch& launch, int attempt);

// A job that is preempted after its last step leaves its next attempt nothing to do. If this attempt logged no step,
// and the last one that did got through all `steps`, adds that one's logs and output to what is judged. Blocks.
void add_finished_attempt(const backend::Launch& launch, Measurements& measured);
// One role's steps do not stand for another's. So adds the training of each role that an earlier attempt left short of
// `steps`, and that has logged no step since. Blocks.
void add_abandoned_trainings(const backend::Launch& launch, Measurements& measured);

}  // namespace shakedown::engine
