// Reads two sides, from jobs, folders or files, and compares them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "evidence/metrics/collector.h"
#include "judge/diff/comparison.h"
#include "model/comparison/comparison.h"
#include "model/records.h"

namespace shakedown::engine {

// Left in a job's folder when `gc` removes its shared folder, which held HLO or profiles.
inline constexpr const char* kProgramsRemoved = "programs-removed";

// One run of one side.
struct SideRun {
  fs::path path;
  std::optional<JobRecord> job;
};

// Programs, profiles and the loss come from the first run; the others show how much a rerun differs.
struct ComparedSide {
  std::string label;
  std::vector<SideRun> runs;
  // The user's repository and this side's own copy of it, where it was checked out from there.
  std::optional<std::pair<fs::path, fs::path>> copy_of;
};

// A file or a folder. One that holds nothing but folders run-1, run-2 and so on is that many runs.
ComparedSide side_at(const std::string& path);
ComparedSide side_of_jobs(std::string label, const std::vector<JobRecord>& jobs);

// `metrics` is for runs that are not jobs; a job has its own options. Blocks.
Comparison compare(const std::array<ComparedSide, 2>& sides, const ComparisonOptions& options,
                   const evidence::MetricOptions& metrics = {});
// With every point of its loss, as long as its folder is there; only that has each host's loss too.
judge::RunMetrics metrics_of(const JobRecord& job, std::vector<evidence::HostLoss>* host_losses = nullptr);

}  // namespace shakedown::engine
