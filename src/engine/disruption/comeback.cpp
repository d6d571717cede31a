#include "engine/disruption/comeback.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "judge/diff/training.h"
#include "judge/roles.h"
#include "model/interrupt_hosts.h"
#include "model/records.h"
#include "model/roles.h"
#include "protocol/attempt.h"

namespace shakedown::engine {
namespace {

bool any_logs_a_loss(std::span<const Measurements> lives) {
  return std::ranges::any_of(
      lives, [](const Measurements& life) { return !judge::curve_named(life.metrics, "loss").empty(); });
}

bool role_ended_well(const backend::Launch& launch, int attempt, const Role& role) {
  const fs::path folder = attempt_folder(launch.folder.parent_path(), attempt);
  return std::ranges::all_of(hosts_of_role(launch.job, role.name), [&](int host) {
    return protocol::ended_well(read_file_if_exists(folder / protocol::result_name(host)).value_or(""));
  });
}

// The role that was hit, and those whose training ended with the attempt. Where none of these does the job's work and
// logs it, as when a gateway is hit, also the first role that shows how the work went on.
std::vector<size_t> answering_roles(const backend::Launch& launch, const Interruption& interruption, const Lives& lives,
                                    size_t next, const std::vector<judge::Comeback>& found) {
  const JobSpec& job = launch.job;
  const size_t hit = role_of_host(job, interruption.host);
  const auto trained_before = [&](size_t role) { return any_logs_a_loss(std::span(lives.of_roles[role]).first(next)); };
  const auto was_cut_off = [&](size_t role) {
    return job.work.recovery == Recovery::new_attempt && !job.roles[role].service && trained_before(role) &&
           !role_ended_well(launch, interruption.attempt, job.roles[role]);
  };
  std::vector<size_t> others = judge::roles_by_weight(job);
  std::erase_if(others, [&](size_t role) { return role == hit || !found[role].seen; });
  std::vector<size_t> roles = others;
  std::erase_if(roles, [&](size_t role) { return !was_cut_off(role); });
  const bool hit_shows_the_work = found[hit].seen && !job.roles[hit].service;
  if (roles.empty() && !hit_shows_the_work && !others.empty()) {
    const auto rank = [&](size_t role) {
      return std::tuple(job.roles[role].service, !trained_before(role), !found[role].resumed_step);
    };
    const size_t witness = std::ranges::min(others, {}, rank);
    if (!found[hit].seen || !job.roles[witness].service) roles.push_back(witness);
  }
  if (found[hit].seen || roles.empty()) roles.insert(hit_shows_the_work ? roles.begin() : roles.end(), hit);
  return roles;
}

}  // namespace

judge::Comeback comeback_from(const backend::Launch& launch, const Interruption& interruption, const Lives& lives,
                              size_t next) {
  std::vector<judge::Comeback> found(lives.of_roles.size());
  for (size_t role = 0; role < found.size(); ++role) found[role] = judge::judge_recovery(lives.of_roles[role], next);
  if (launch.job.roles.empty()) return found[0];
  const std::vector<size_t> roles = answering_roles(launch, interruption, lives, next, found);
  for (const size_t role : roles) {
    if (found[role].fault.empty()) continue;
    found[role].fault = fmt::format("Role {}: {}", launch.job.roles[role].name, found[role].fault);
    return found[role];
  }
  return found[roles.front()];
}

}  // namespace shakedown::engine
