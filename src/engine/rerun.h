// A new run of jobs that have run before, from their stored specifications: the same commands on the same stacks.
#pragma once

#include <set>

#include "engine/new_run.h"

namespace shakedown::engine {

// Blocks. What the jobs need runs again too, unless it passed and its output is still there. They enter the history
// only if they did before, and the main branch has not run them since, other than in reruns of the same run.
OwnedRun create_rerun(Services& services, const RunRecord& earlier, std::set<JobId> jobs, const NewRun& request);

}  // namespace shakedown::engine
