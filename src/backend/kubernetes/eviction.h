// Evicts a job's pod, or drains its node, for a resilience test. A node that is closed for this carries the attempt's
// label, so that any later process can open it again.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "backend/kubernetes/site.h"

namespace shakedown::backend::kubernetes {

// Its members block, are safe from any thread, and throw the cluster's refusal. The API must be open.
class Evictor {
 public:
  explicit Evictor(Site& site) : site_(site) {}

  // A drain closes the pod's node, and evicts this attempt's pods from it. Other pods there are left alone.
  void evict(const std::string& resource, const Pod& pod, bool drain);
  // For a pod that is to come back within its attempt, perhaps to the same node.
  void reopen_once_gone(const std::string& resource, const Pod& pod);
  // After this, the attempt closes no node.
  void release(const std::string& resource);

 private:
  void close_node(const std::string& resource, const std::string& node);
  bool is_released(const std::string& resource);

  Site& site_;
  std::mutex mutex_;
  std::set<std::string> released_;
};

// For `gc`: opens the nodes that this home closed long ago, and names them.
std::vector<std::string> reopen_forgotten_nodes(Site& site, bool dry_run);

}  // namespace shakedown::backend::kubernetes
