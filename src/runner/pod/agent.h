// A pod's first process. It takes the job from a launcher, starts the runner, and keeps the pod alive until the log,
// the result and the output have been fetched. Launchers may come and go meanwhile.
#pragma once

#include <cstdint>
#include <string>

namespace shakedown::runner {

// Whenever no job runs, it waits for a launcher for `keep_ms` at most. Returns the pod's exit status.
int run_pod_agent(const std::string& folder, int64_t keep_ms);
// Joins standard input and output to the agent of this folder, in place of any earlier launcher.
int link_to_pod_agent(const std::string& folder);

}  // namespace shakedown::runner
