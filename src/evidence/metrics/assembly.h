// Lines up the trainings of logs, files and TensorBoard, and makes measurements of them.
#pragma once

#include "evidence/metrics/tracks.h"

namespace shakedown::evidence {

// Adds the metrics, the trainings and their doubts and warnings. Takes the points out of the tracks.
void assemble_measurements(Tracks& tracks, const MetricOptions& options, Measurements& result);

}  // namespace shakedown::evidence
