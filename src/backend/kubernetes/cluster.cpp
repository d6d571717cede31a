#include "backend/kubernetes/cluster.h"

#include <algorithm>

#include "base/json.h"

namespace shakedown::backend::kubernetes {

Cluster::Cluster(Loop& loop, Api& api, Kind kind, const std::string& owner)
    : pod_watch_(loop, api.sockets(), api.path("pods"), kOwnerLabel + ("=" + owner),
                 {std::bind_front(&Cluster::on_pod, this), std::bind_front(&Cluster::on_pod_removed, this)}),
      workload_watch_(
          loop, api.sockets(), api.path(kind), kOwnerLabel + ("=" + owner),
          {std::bind_front(&Cluster::on_workload, this), std::bind_front(&Cluster::on_workload_removed, this)}),
      event_watch_(loop, api.sockets(), api.path("events"), "",
                   {std::bind_front(&Cluster::on_event, this), [](const std::string&) {}}),
      node_watch_(loop, api.sockets(), "/api/v1/nodes", "",
                  {std::bind_front(&Cluster::on_node, this), std::bind_front(&Cluster::on_node_removed, this)}) {}

const Sighting& Cluster::follow(const std::string& resource, Callback changed) {
  followers_[resource] = std::move(changed);
  return sightings_[resource];
}

void Cluster::forget(const std::string& resource) {
  followers_.erase(resource);
  sightings_.erase(resource);
}

std::optional<Time> Cluster::current_since() const {
  const auto pods = pod_watch_.current_since();
  const auto workloads = workload_watch_.current_since();
  return pods && workloads ? std::max(pods, workloads) : std::nullopt;
}

const std::string& Cluster::last_error() const {
  return (pod_watch_.current_since() ? workload_watch_ : pod_watch_).last_error();
}

std::optional<Why> Cluster::why_not_ready(const std::string& node) const {
  if (nodes() == nullptr || node.empty()) return std::nullopt;
  const auto found = nodes_.find(node);
  if (found == nodes_.end()) return Why{"not in the cluster"};
  return found->second.not_ready ? std::optional(found->second.not_ready) : std::nullopt;
}

void Cluster::on_pod(const Json& object) {
  const std::string uid = text_at(object, "metadata.uid");
  const std::string& resource = names_[uid] = label_of(object, kAttemptLabel);
  Pod& pod = note_pod(sightings_[resource], uid, read_pod(object));
  if (pod.troubled == 0 && (pod.deleted || pod.finished)) pod.troubled = ++troubles_;
  tell(resource);
}

void Cluster::on_pod_removed(const std::string& uid) {
  const auto name = names_.extract(uid);
  if (!name) return;
  Pod& pod = sightings_[name.mapped()].pods[uid];
  pod.gone = pod.deleted = true;
  if (pod.troubled == 0) pod.troubled = ++troubles_;
  tell(name.mapped());
}

void Cluster::on_workload(const Json& object) {
  const std::string& resource = names_[text_at(object, "metadata.uid")] = text_at(object, "metadata.name");
  Sighting& seen = sightings_[resource];
  seen.listed = true;
  seen.deleted = !text_at(object, "metadata.deletionTimestamp").empty();
  seen.suspended = part_at(object, "spec.suspend") == true;
  seen.failed = condition_of(object, "Failed", "True");
  tell(resource);
}

void Cluster::on_workload_removed(const std::string& uid) {
  const auto name = names_.extract(uid);
  if (!name) return;
  sightings_[name.mapped()].deleted = true;
  tell(name.mapped());
}

// Events have no labels, but pods, Jobs and Kueue's workloads all have the resource's name within theirs.
void Cluster::on_event(const Json& object) {
  const std::string name = text_at(object, "involvedObject.name") + "-";
  const size_t start = name.starts_with("jobset-") || name.starts_with("job-") ? name.find('-') + 1 : 0;
  for (size_t end = name.find('-', start); end != std::string::npos; end = name.find('-', end + 1)) {
    const auto seen = sightings_.find(name.substr(start, end - start));
    if (seen != sightings_.end()) return note_event(seen->second, read_event(object));
  }
}

void Cluster::on_node(const Json& object) {
  nodes_[names_[text_at(object, "metadata.uid")] = text_at(object, "metadata.name")] = read_node(object);
}

void Cluster::on_node_removed(const std::string& uid) {
  const auto name = names_.extract(uid);
  // A machine that was replaced may have come back under its old name.
  const auto is_namesake = [&](const auto& other) { return other.second == name.mapped(); };
  if (name && std::ranges::none_of(names_, is_namesake)) nodes_.erase(name.mapped());
}

void Cluster::tell(const std::string& resource) {
  if (const auto follower = followers_.find(resource); follower != followers_.end()) return follower->second();
  // Another run's, or one that is over.
  const Sighting& seen = sightings_[resource];
  const bool pods_gone = std::ranges::all_of(seen.pods, [](const auto& pod) { return pod.second.gone; });
  if (pods_gone && (seen.deleted || !seen.listed)) sightings_.erase(resource);
}

}  // namespace shakedown::backend::kubernetes
