#include "backend/ssh/seats.h"

#include <algorithm>

#include "base/sort.h"
#include "model/roles.h"

namespace shakedown::backend::ssh {
namespace {

struct Party {
  int first = 0;
  int hosts = 0;
  const std::vector<std::string>* machines = nullptr;
};

// Those with the least choice go first.
std::vector<Party> parties_of(const JobSpec& job) {
  const SshSettings& ssh = *job.where.target.ssh;
  const auto machines_of = [&](const std::string& role) {
    return ssh.role_machines.contains(role) ? &ssh.role_machines.at(role) : &ssh.machines;
  };
  if (job.roles.empty()) return {{0, job.where.total_hosts(), machines_of("")}};
  std::vector<Party> parties(job.roles.size());
  for (size_t role = 0; role < parties.size(); ++role)
    parties[role] = {first_host(job, role), job.roles[role].total_hosts(), machines_of(job.roles[role].name)};
  sort_by(parties, [](const Party& party) { return party.machines->size(); });
  return parties;
}

}  // namespace

std::vector<int> seat_hosts(const JobSpec& job, const std::vector<std::string>& machines, int slots_each,
                            const std::function<bool(size_t machine)>& take) {
  std::vector<int> seats(job.where.total_hosts(), -1);
  std::vector<int> taken(machines.size());
  for (const Party& party : parties_of(job)) {
    const bool takes_any = party.machines == &job.where.target.ssh->machines;
    int seated = 0;
    for (int round = 0; round < slots_each && seated < party.hosts; ++round) {
      for (size_t i = 0; i < machines.size() && seated < party.hosts; ++i) {
        const bool is_allowed = takes_any || std::ranges::count(*party.machines, machines[i]) > 0;
        if (!is_allowed || taken[i] != round || !take(i)) continue;
        ++taken[i];
        seats[party.first + seated++] = static_cast<int>(i);
      }
    }
    // A machine's hosts are neighbours.
    std::sort(seats.begin() + party.first, seats.begin() + party.first + seated);
  }
  return seats;
}

bool fits_on(const JobSpec& job, const std::vector<std::string>& machines, int slots_each) {
  return std::ranges::count(seat_hosts(job, machines, slots_each, [](size_t) { return true; }), -1) == 0;
}

}  // namespace shakedown::backend::ssh
