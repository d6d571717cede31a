#include "backend/slurm/ending.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/slurm/batch.h"
#include "base/text.h"

namespace shakedown::backend::slurm {
namespace {

std::optional<int> only_host(const std::vector<int>& hosts) {
  return hosts.size() == 1 ? std::optional(hosts[0]) : std::nullopt;
}

std::vector<int> hosts_on_lost_nodes(const Aftermath& aftermath) {
  std::vector<int> hosts;
  for (int host = 0; host < std::ssize(aftermath.nodes); ++host) {
    if (std::ranges::count(aftermath.lost_nodes, aftermath.nodes[host]) > 0) hosts.push_back(host);
  }
  return hosts;
}

}  // namespace

std::optional<Failure> explain(const Aftermath& aftermath) {
  const std::string& state = aftermath.state;
  const auto because = [&](Cause cause, std::string hint, std::optional<int> host = std::nullopt) {
    Failure failure{.cause = cause, .host = host, .hint = std::move(hint)};
    const std::string node = host && *host < std::ssize(aftermath.nodes) ? ", at node " + aftermath.nodes[*host] : "";
    failure.evidence.push_back(
        {"", 0, fmt::format("Slurm job {} ended as {}{}", aftermath.id, state.empty() ? "(forgotten)" : state, node)});
    const auto lines = split_lines(aftermath.log);
    for (size_t line = 0; line < lines.size() && failure.evidence.size() < 4; ++line) {
      if (contains(lines[line], "error"))
        failure.evidence.push_back({kLogName, static_cast<int64_t>(line + 1), std::string(lines[line])});
    }
    return failure;
  };
  const std::vector<int>& silent = aftermath.hosts_without_result;
  if (state == "NODE_FAIL" || state == "BOOT_FAIL") {
    const std::vector<int> lost = hosts_on_lost_nodes(aftermath);
    return because(Cause::node_lost, "Slurm lost a node of the job; `sinfo -R` says why.",
                   only_host(lost.empty() ? silent : lost));
  }
  if (state == "PREEMPTED") return because(Cause::preempted, "A job of higher priority took the nodes.");
  if (state == "DEADLINE") return because(Cause::capacity, "Slurm could not run the job before its deadline.");
  if (state == "TIMEOUT")
    return because(Cause::timeout,
                   "The job reached Slurm's time limit. Set `timeout`, or use a partition that allows longer.");
  if (state == "OUT_OF_MEMORY")
    return because(Cause::host_oom, "The job used more memory than it had asked for. Raise `resources.memory`.");
  if (aftermath.we_stopped_it) return std::nullopt;
  if (contains(aftermath.log, kForsakenText))
    return because(Cause::preempted,
                   "No Shakedown process looked after the job for the target's `owner_timeout`, so it ended itself.");
  if (state == "CANCELLED")
    return because(Cause::preempted,
                   "Someone cancelled the job in Slurm. To stop a job for good, use `shakedown cancel`.");
  if (silent.empty()) return std::nullopt;
  if (contains(aftermath.log, "pyxis: failed to import"))
    return because(Cause::image_pull, "Pyxis could not fetch the image.");
  if (!aftermath.began && aftermath.nodes.empty()) {
    return because(
        Cause::storage,
        "The job left no trace in its folder. Shakedown's home must be on a file system that the nodes share.");
  }
  return because(Cause::node_lost, "A host's runner did not start, or was killed, and left no result.",
                 only_host(silent));
}

}  // namespace shakedown::backend::slurm
