// The old side of `run --against`: its files, and the specification of each job on it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "engine/new_run.h"
#include "judge/diff/comparison.h"
#include "suite/plan.h"

namespace shakedown::engine {

// Goes before the `run` of a job whose dumps are on.
inline constexpr std::string_view kDumpCommand = R"(eval "$SHAKEDOWN_DUMP_HLO"; )";

struct Baseline {
  AgainstRequest request;
  std::string commit;      // empty for a stack
  std::string repository;  // the user's
  // By job name. With a commit, `source` is relative to the work tree. ${{ needs.TEST.shared }} stands as it is
  // written.
  std::map<std::string, JobSpec> jobs;
};

std::string mention_of_shared(std::string_view test);
// Into the folder that RunOptions::against names, which becomes the run's own when it is first used.
void save_baseline(const Baseline& baseline, const fs::path& folder);
// Without the credentials in its stacks' URLs.
Baseline load_baseline(const RunRecord& run);
fs::path work_tree_of(const RunRecord& run);
// The job's specification on the old side; nothing for a job that runs only because another needs it.
std::optional<JobSpec> old_side_of(Services& services, const RunRecord& run, const Baseline& baseline,
                                   const JobRecord& job);
// Makes every host dump its HLO into its output folder.
void turn_on_dumps(JobSpec& job);
bool has_dumps_on(const JobSpec& job);

}  // namespace shakedown::engine
