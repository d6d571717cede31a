#include "backend/kubernetes/node_logs.h"

#include <fmt/core.h>

#include <thread>

#include "base/error.h"
#include "base/json.h"
#include "base/url.h"

namespace shakedown::backend::kubernetes {
namespace {

std::string body_at(Site& site, const std::string& path) {
  constexpr int kMostFailures = 6;
  for (int failures = 1;; ++failures) {
    Reply reply = site.api.sockets().wait_for({.path = path});
    if (reply.ok()) return std::move(reply.body);
    if (!is_passing(reply) || failures == kMostFailures) throw SystemError(reason_of(reply));
    std::this_thread::sleep_for(pause_after(failures));
  }
}

// Returns false if none of the nodes has such a pod.
bool collect_node_log(Site& site, const fs::path& folder, const std::string& name, const NodeLog& wanted,
                      const std::map<std::string, UsedNode>& nodes) {
  const std::string pods =
      wanted.name_space.empty() ? site.api.path("pods") : fmt::format("/api/v1/namespaces/{}/pods", wanted.name_space);
  const Json list = parse_object(body_at(site, pods));
  std::map<int, std::string> logs;
  for (const Json& object : part_at(list, "items")) {
    const Pod pod = read_pod(object);
    const auto node = nodes.find(pod.node);
    if (!pod.name.starts_with(wanted.pods) || node == nodes.end()) continue;
    logs[node->second.host] += body_at(site, fmt::format("{}/{}/log?container={}&sinceTime={}", pods, pod.name,
                                                         wanted.container, url_encoded(node->second.since)));
  }
  for (const auto& [host, text] : logs) {
    make_folders(folder / protocol::output_name(host));
    write_file(folder / protocol::output_name(host) / (name + ".log"), text);
  }
  return !logs.empty();
}

}  // namespace

std::optional<Trouble> collect_node_logs(Site& site, const Launch& launch,
                                         const std::map<std::string, UsedNode>& nodes) {
  for (const auto& [name, wanted] : settings_of(launch.job).node_logs) {
    try {
      if (collect_node_log(site, launch.folder, name, wanted, nodes)) continue;
      return Trouble{Cause::bad_config, "The pods that the target's `node_logs` name were not on the job's nodes.",
                     fmt::format("{}: no pod's name there starts with {}", name, wanted.pods)};
    } catch (const std::runtime_error& error) {
      return Trouble{Cause::storage, "One of the target's `node_logs` could not be collected.",
                     fmt::format("{}: {}", name, error.what())};
    }
  }
  return std::nullopt;
}

}  // namespace shakedown::backend::kubernetes
