// The JobSet of `launcher: pathways`: the head's pod, with the proxy and the resource manager, and a pod for each
// worker. docs/pathways.md says where it differs from xpk's. Pure.
#pragma once

#include "backend/kubernetes/pod.h"

namespace shakedown::backend::kubernetes {

// Of the head or the workers, which are `pods` among all `roles` of `launch`.
Json pathways_pod(const Launch& launch, const std::vector<RolePods>& roles, const RolePods& pods, const Marks& marks);
// Has the head start first, be known to all by name, and alone decide success; and lets the workers restart.
void arrange_for_pathways(Json& jobset, const Pathways& pathways);

}  // namespace shakedown::backend::kubernetes
