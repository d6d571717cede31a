// Reads what one run of one side measured, with its doubts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "evidence/metrics/collector.h"
#include "judge/diff/gaps.h"
#include "judge/diff/training.h"
#include "model/records.h"

namespace shakedown::engine {

// One run of one side.
struct SideRun {
  fs::path path;
  std::optional<JobRecord> job;
};

struct MeasuredRun {
  judge::RunMetrics metrics;
  judge::RunEvidence evidence;
  std::vector<std::string> warnings;
  std::string obstacle;  // why it proves nothing
};

// `options` are for a run that is no job. Only a folder that is still there gives `host_losses`. Blocks.
MeasuredRun measure_run(const SideRun& run, const evidence::MetricOptions& options,
                        std::vector<evidence::HostLoss>* host_losses = nullptr);
// A file that was not read, such as an archive, may hide anything, unless the other side has the very same.
void raise_stakes_of_unread_files(const SideRun& run, const SideRun& other, Doubts& doubts);

// With at most 1,000 points each.
judge::RunMetrics stored_metrics(const JobRecord& job);
// With every point of its loss, as long as its folder is there. Blocks.
judge::RunMetrics metrics_of(const JobRecord& job);

}  // namespace shakedown::engine
