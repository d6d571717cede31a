// The roles that `launcher: pathways` stands for, in the order of their hosts.
#pragma once

#include <string>

namespace shakedown {

inline constexpr const char* kPathwaysHead = "head";  // the test's `run`
inline constexpr const char* kPathwaysWorker = "worker";
inline constexpr const char* kPathwaysProxy = "proxy";      // in the head's pod, as is the next
inline constexpr const char* kPathwaysManager = "manager";  // of resources
inline constexpr const char* kPathwaysSidecar = "sidecar";  // colocated Python, in each worker's pod

// How an image under a stack's `pathways` is named among the stack's other facts.
inline std::string name_of_server_image(const std::string& key) { return "pathways." + key; }

}  // namespace shakedown
