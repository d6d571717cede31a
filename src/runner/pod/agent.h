// A pod's first process. It takes the job from a launcher, starts the runner, and keeps the pod alive until the log,
// the result and the output have been fetched. Launchers may come and go meanwhile.
#pragma once

#include <cstdint>
#include <string>

namespace shakedown::runner {

// How long the agent does without word from a launcher.
struct PodWaits {
  int64_t before_ms = 0;
  int64_t during_ms = 0;  // then it stops the job; 0: never
  int64_t after_ms = 0;
};

// Returns the pod's exit status.
int run_pod_agent(const std::string& folder, PodWaits waits);

// A connection to the agent of the current folder, in place of any earlier one; -1 with errno set if there is none.
int connect_to_pod_agent();
// Prints why the action failed, and returns an exit status.
int agent_trouble(const std::string& action);

}  // namespace shakedown::runner
