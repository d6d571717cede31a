// The old side of `run --against`: its files, and the specification of each job on it.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "engine/new_run.h"
#include "judge/diff/comparison.h"
#include "suite/plan.h"

namespace shakedown::engine {

struct AgainstRequest {
  std::string reference;  // a commit, or stack=NAME
  int repeats = 1;
  judge::ComparisonOptions options;
  // If set, it may change each job's old side, and returns false for a job that is not to be compared.
  std::function<bool(JobSpec&)> admit;
};

struct Baseline {
  AgainstRequest request;
  std::string commit;      // empty for a stack
  std::string repository;  // the user's
  // By job name. With a commit, `source` is relative to the work tree. ${{ needs.TEST.shared }} stands as it is
  // written.
  std::map<std::string, JobSpec> jobs;
};

// As create_run, with HLO dumps turned on, and the baseline stored in the run's folder. Blocks.
OwnedRun create_run_against(Services& services, const suite::Plan& plan, NewRun run, const AgainstRequest& request,
                            Baseline& baseline);

bool is_run_against(const RunRecord& run);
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
