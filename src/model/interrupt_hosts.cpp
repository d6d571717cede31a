#include "model/interrupt_hosts.h"

#include <algorithm>
#include <numeric>

#include "model/roles.h"

namespace shakedown {

std::vector<int> hosts_of_role(const JobSpec& job, const std::string& role) {
  const auto found = std::ranges::find(job.roles, role, &Role::name);
  if (!role.empty() && found == job.roles.end()) return {};
  std::vector<int> hosts(static_cast<size_t>(role.empty() ? job.where.total_hosts() : found->total_hosts()));
  std::iota(hosts.begin(), hosts.end(), role.empty() ? 0 : first_host(job, found - job.roles.begin()));
  return hosts;
}

int hit_host(const JobSpec& job, const Interrupt& interrupt) {
  return hosts_of_role(job, interrupt.role).at(interrupt.host);
}

std::vector<int> peers_of_host(const JobSpec& job, int host) {
  if (const Role* role = find_role(job, host); role != nullptr && role->service) return {};
  std::vector<int> peers = hosts_of_role(job, role_name(job, host));
  std::erase(peers, host);
  return peers;
}

}  // namespace shakedown
