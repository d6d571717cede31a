// Reads the rows out of TensorBoard's event files, and decides which files continue which.
#pragma once

#include <string>
#include <vector>

#include "evidence/log/discovery.h"
#include "evidence/log/input.h"
#include "evidence/metrics/recorder.h"

namespace shakedown::evidence {

// The files of one host, or of one folder of evaluations, oldest first.
struct EventFiles {
  std::vector<const FoundFile*> files;
  std::string tag_prefix;  // for an evaluation, whose "loss" is not the training's
};

std::vector<EventFiles> group_event_files(const std::vector<const FoundFile*>& files);
// `opened` is the content of a lone file that has been opened already, or null.
// The rows go to the recorder; returns what was skipped.
[[nodiscard]] Doubts read_event_files(const EventFiles& group, Input* opened, size_t order,
                                      const FormatCatalogue& catalogue, RowRecorder& recorder);

}  // namespace shakedown::evidence
