// The two ways from a launcher to a pod's agent. Each returns an exit status.
#pragma once

#include <string>

namespace shakedown::runner {

// Joins standard input and output to the agent of this folder, in place of any earlier launcher.
int link_to_pod_agent(const std::string& folder);
// Passes the letters that appear in `in` to the agent, and writes its answers into `out`, for as long as the pod lives.
int relay_to_pod_agent(const std::string& folder, const std::string& in, const std::string& out);

}  // namespace shakedown::runner
