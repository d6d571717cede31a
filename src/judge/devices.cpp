#include "judge/devices.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/roles.h"

namespace shakedown::judge {

int chips_asked_for(const Placement& where) {
  const int named = where.hardware ? where.hardware->chips : 0;
  const std::string gres = where.target.slurm ? where.target.slurm->gpus : "";
  const auto gpus = static_cast<int>(parse_int(gres.substr(gres.rfind(':') + 1)).value_or(0));
  return named > 0 && gpus > 0 ? std::min(named, gpus) : std::max(named, gpus);
}

namespace {

// For one host, of which its machine has `neighbours` in all.
int chips_to_use(const Placement& where, const protocol::ObservedDevices& seen, int neighbours) {
  const int asked = chips_asked_for(where);
  // Here the accelerator only stands for a test's real place, and this machine may have any GPUs, or none.
  if (where.target.can().runs_here) return std::min({asked, seen.present, 1});
  return where.hardware ? std::max(1, asked / neighbours) : std::min(asked, seen.present);
}

}  // namespace

std::string describe_devices(const protocol::ObservedDevices& seen) {
  if (seen.chips > 0) return fmt::format("{} x {}", seen.chips, seen.kind);
  return seen.jax_on_cpu && !seen.held_by_others ? "cpu" : "";
}

Doubts doubt_devices(const JobSpec& job, const std::vector<std::optional<protocol::HostResult>>& hosts, bool trained) {
  constexpr size_t kMostHostsNamed = 3;
  std::map<std::string, int> on_machine;
  for (const auto& result : hosts) on_machine[result ? result->machine : ""] += 1;
  const std::vector<JobSpec> roles = role_jobs(job);
  Doubts doubts;
  for (int host = 0; host < std::ssize(hosts) && doubts.size() < kMostHostsNamed; ++host) {
    if (!hosts[host] || !hosts[host]->ended_well()) continue;
    // Pathways' head has no chips of its own, and computes on the workers'.
    const Placement& where = job.where.pathways ? job.where : roles[role_of_host(job, host)].where;
    if (!where.hardware && job.where.hardware) continue;
    const protocol::ObservedDevices& seen = hosts[host]->devices;
    const int wanted = job.where.pathways ? 1 : chips_to_use(where, seen, on_machine[hosts[host]->machine]);
    // PyTorch is imported for much besides computing.
    const bool is_known = seen.chips > 0 || seen.jax_on_cpu || (seen.torch_on_cpu && trained && !job.where.pathways);
    if (!is_known || seen.held_by_others || seen.chips >= wanted) continue;
    const std::string given = where.accelerator.empty() ? "the target" : where.accelerator;
    const std::string problem = seen.chips == 0 ? fmt::format(
                                                      "the workload ran on the CPU, not on the {} of {}; check the "
                                                      "stack's plug-in, the driver and JAX_PLATFORMS",
                                                      wanted == 1 ? "chip" : "chips", given)
                                                : fmt::format(
                                                      "the workload saw {} of the {} that {} gives a host; check "
                                                      "JAX_LOCAL_DEVICE_IDS and *_VISIBLE_DEVICES",
                                                      seen.chips, count_of(wanted, "chip"), given);
    doubts.push_back(doubt_at(DoubtKind::idle_devices, protocol::result_name(host), 0, problem, {.anything = true}));
  }
  return doubts;
}

}  // namespace shakedown::judge
