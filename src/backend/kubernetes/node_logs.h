// The logs of the cluster's own pods that served an attempt from its nodes: a target's `node_logs`.
#pragma once

#include "backend/kubernetes/site.h"
#include "backend/kubernetes/trouble.h"

namespace shakedown::backend::kubernetes {

struct UsedNode {
  int host = 0;       // the first on it
  std::string since;  // when that host's pod was created
};

// Puts each among the output of its node's host. `nodes` are by name. Blocks.
std::optional<Trouble> collect_node_logs(Site& site, const Launch& launch,
                                         const std::map<std::string, UsedNode>& nodes);

}  // namespace shakedown::backend::kubernetes
