#include "backend/kubernetes/role_pods.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/roles.h"
#include "model/pathways.h"

namespace shakedown::backend::kubernetes {
namespace {

// A pod's name holds its JobSet's, this one and two numbers, in 63 letters.
std::string group_name(const std::string& role, size_t index) {
  constexpr size_t kLongest = 20;
  const bool fits = role.size() <= kLongest && !role.ends_with('-') && !role.starts_with("role-") &&
                    role.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
  return fits ? role : fmt::format("role-{}", index);
}

// By xpk's names, which queries of the cloud's logs know.
void place_for_pathways(const JobSpec& job, RolePods& pods) {
  if (pods.role == kPathwaysSidecar) pods.container = "colocated-python-sidecar";
  if (pods.role == kPathwaysProxy) pods.container = "pathways-proxy";
  if (pods.role == kPathwaysManager) pods.container = "pathways-rm";
  pods.group = pods.role == kPathwaysWorker || pods.role == kPathwaysSidecar ? kPathwaysWorker : "pathways-head";
  pods.may_restart = pods.group == kPathwaysWorker &&
                     (job.where.pathways->elastic_slices > 0 || job.work.recovery == Recovery::in_place);
}

}  // namespace

std::optional<int> RolePods::host_in(const Pod& pod) const {
  const int host = pod.slice * launch.job.where.hosts + pod.index;
  const bool is_its = (role.empty() || pod.group == group) && pod.index >= 0 && host >= 0;
  if (!is_its || host >= launch.job.where.total_hosts()) return std::nullopt;
  return launch.cast.first_host + host;
}

std::vector<RolePods> role_pods(const Launch& launch) {
  const std::vector<Role>& roles = launch.job.roles;
  if (roles.empty()) return {{.launch = launch, .group = "slice"}};
  const bool accelerated = std::ranges::any_of(roles, [](const Role& role) { return role.hardware.has_value(); });
  std::vector<RolePods> all;
  all.reserve(roles.size());
  for (Launch& own : role_launches(launch)) {
    const Role& role = roles[all.size()];
    all.push_back({.launch = std::move(own),
                   .role = role.name,
                   .group = group_name(role.name, all.size()),
                   .has_runner = role.command.empty(),
                   .assists = accelerated && !role.hardware});
    if (launch.job.where.pathways) place_for_pathways(launch.job, all.back());
  }
  return all;
}

size_t count_pods(const std::vector<RolePods>& roles) {
  size_t count = 0;
  for (const RolePods& pods : roles) count += pods.owns_its_pods() ? pods.launch.job.where.total_hosts() : 0;
  return count;
}

}  // namespace shakedown::backend::kubernetes
