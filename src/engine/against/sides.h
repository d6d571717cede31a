// Reads two sides, from jobs, folders or files, and compares them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "engine/against/measured_run.h"
#include "engine/against/trees.h"
#include "evidence/metrics/collector.h"
#include "judge/diff/comparison.h"
#include "model/comparison/comparison.h"
#include "model/records.h"

namespace shakedown::engine {

// Left in a job's folder when `gc` removes its shared folder, which held HLO or profiles.
inline constexpr const char* kProgramsRemoved = "programs-removed";

// Programs, profiles and the loss come from the first run; the others show how much a rerun differs.
struct ComparedSide {
  std::string label;
  std::vector<SideRun> runs;
  const Trees* trees = nullptr;  // if it ran in a checkout of an old commit
};

// A file or a folder. One that holds nothing but folders run-1, run-2 and so on is that many runs.
ComparedSide side_at(const std::string& path);
ComparedSide side_of_jobs(std::string label, const std::vector<JobRecord>& jobs);

// `metrics` is for runs that are not jobs; a job has its own options. Blocks.
Comparison compare(const std::array<ComparedSide, 2>& sides, const ComparisonOptions& options,
                   const evidence::MetricOptions& metrics = {});

}  // namespace shakedown::engine
