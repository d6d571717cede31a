// Which nodes a pod template prefers or shuns. Pure.
#pragma once

#include "backend/backend.h"
#include "backend/kubernetes/objects.h"

namespace shakedown::backend::kubernetes {

inline constexpr const char* kExclusiveTopology = "alpha.jobset.sigs.k8s.io/exclusive-topology";
inline constexpr const char* kNodePoolLabel = "cloud.google.com/gke-nodepool";

// A node for each of the attempt's pods, where there are enough.
void spread_hosts(Json& pod, const std::string& resource);
// Rules out launch.avoid if enough of `nodes` remain, and otherwise only disfavours it.
void avoid_machines(Json& pod, const Launch& launch, const std::map<std::string, Node>& nodes);

}  // namespace shakedown::backend::kubernetes
