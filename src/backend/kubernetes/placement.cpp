#include "backend/kubernetes/placement.h"

#include <algorithm>
#include <set>

#include "backend/kubernetes/pod.h"
#include "base/json.h"

namespace shakedown::backend::kubernetes {
namespace {

bool could_take(const Node& node, const Json& pod) {
  for (const auto& [label, value] : part_at(pod, "spec.nodeSelector").items()) {
    if (!node.labels.contains(label) || value != node.labels.at(label)) return false;
  }
  const Json& tolerations = part_at(pod, "spec.tolerations");
  const auto tolerated = [&](const std::string& taint) {
    return std::any_of(tolerations.begin(), tolerations.end(), [&](const Json& toleration) {
      return text_at(toleration, "key") == taint || text_at(toleration, "key").empty();
    });
  };
  return !node.not_ready && !node.cordoned && std::ranges::all_of(node.taints, tolerated);
}

}  // namespace

void spread_hosts(Json& pod, const std::string& resource) {
  const Json term = {{"labelSelector", {{"matchLabels", {{kAttemptLabel, resource}}}}},
                     {"topologyKey", "kubernetes.io/hostname"}};
  pod["spec"]["affinity"]["podAntiAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"] =
      Json::array({{{"weight", 100}, {"podAffinityTerm", term}}});
}

// A TPU slice is a whole node pool, so there it is the pool that must be another.
void avoid_machines(Json& pod, const Launch& launch, const std::map<std::string, Node>& nodes) {
  const auto pool_of = [&](const std::string& name) {
    const auto node = nodes.find(name);
    const bool pooled =
        fills_node_pools(launch.job) && node != nodes.end() && node->second.labels.contains(kNodePoolLabel);
    return pooled ? node->second.labels.at(kNodePoolLabel) : "";
  };
  Json term;
  std::set<std::string> pools;
  std::set<std::string> names(launch.avoid.begin(), launch.avoid.end());
  names.erase("");
  if (names.empty()) return;
  for (const std::string& name : names) {
    term["matchFields"].push_back({{"key", "metadata.name"}, {"operator", "NotIn"}, {"values", Json::array({name})}});
    if (!pool_of(name).empty()) pools.insert(pool_of(name));
  }
  if (!pools.empty())
    term["matchExpressions"] = Json::array({{{"key", kNodePoolLabel}, {"operator", "NotIn"}, {"values", pools}}});
  const auto others = std::ranges::count_if(nodes, [&](const auto& node) {
    return !names.contains(node.first) && !pools.contains(pool_of(node.first)) && could_take(node.second, pod);
  });
  Json& affinity = pod["spec"]["affinity"]["nodeAffinity"];
  // The target's own affinity may leave fewer nodes than were counted.
  if (others >= launch.job.where.total_hosts() &&
      !affinity.contains("requiredDuringSchedulingIgnoredDuringExecution")) {
    affinity["requiredDuringSchedulingIgnoredDuringExecution"] = {{"nodeSelectorTerms", Json::array({term})}};
  } else {
    affinity["preferredDuringSchedulingIgnoredDuringExecution"].push_back({{"weight", 100}, {"preference", term}});
  }
}

}  // namespace shakedown::backend::kubernetes
