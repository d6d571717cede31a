// Where in a JobSet each role's hosts are. Pure.
#pragma once

#include "backend/backend.h"
#include "backend/kubernetes/objects.h"

namespace shakedown::backend::kubernetes {

struct RolePods {
  Launch launch;      // the role's
  std::string role;   // empty in a job without roles
  std::string group;  // its replicated job
  std::string container = kMainContainer;
  bool has_runner = true;    // false for Pathways' servers
  bool may_restart = false;  // such a server, while the job goes on
  bool assists = false;      // it has no accelerator, and another role has one

  // If not, it is a sidecar in another role's pods.
  bool owns_its_pods() const { return container == kMainContainer; }
  // The job-wide number of its host in this pod.
  std::optional<int> host_in(const Pod& pod) const;
};

// One for each role, or for the job if it has none.
std::vector<RolePods> role_pods(const Launch& launch);
size_t count_pods(const std::vector<RolePods>& roles);

}  // namespace shakedown::backend::kubernetes
