#include "backend/kubernetes/objects.h"

#include "base/json.h"
#include "base/text.h"

namespace shakedown::backend::kubernetes {
namespace {

const Json& member_of(const Json& object, std::string_view key) {
  static const Json kMissing;
  const auto found = object.find(std::string(key));
  return found == object.end() ? kMissing : *found;
}

std::string as_text(const Json& value) { return value.is_string() ? value.get<std::string>() : ""; }

Why why_of(const Json& object) { return {text_at(object, "reason"), text_at(object, "message")}; }

Pull pull_of(const Sighting& seen, const std::string& pod) {
  const auto latest = seen.pulls.find(pod);
  if (latest == seen.pulls.end()) return Pull::unknown;
  return latest->second.why.reason.starts_with("Pull") ? Pull::under_way : Pull::failed;
}

int number_at(const Json& object, std::string_view path) {
  const Json& number = part_at(object, path);
  return number.is_number_integer() ? number.get<int>() : 0;
}

Container read_container(const Json& status) {
  Container container{part_at(status, "state.running").is_object(), number_at(status, "restartCount")};
  for (const char* key : {"lastState.terminated", "state.terminated"}) {
    const Json& end = part_at(status, key);
    if (end.is_object())
      container.exit = {why_of(end), number_at(end, "exitCode"), parse_time(text_at(end, "finishedAt"))};
  }
  return container;
}

void read_containers(const Json& statuses, Pod& pod) {
  for (const Json& container : statuses) {
    pod.containers[text_at(container, "name")] = read_container(container);
    const Why waiting = why_of(part_at(container, "state.waiting"));
    if (!pod.waiting && waiting.reason != "ContainerCreating" && waiting.reason != "PodInitializing") {
      pod.waiting = waiting;
    }
    // A sidecar whose startup probe fails is running for most of the time.
    const Why last_end = why_of(part_at(container, "lastState.terminated"));
    if (!pod.waiting && last_end && part_at(container, "started") == false &&
        part_at(container, "state.running").is_object())
      pod.waiting = {"NotStarted",
                     "container " + text_at(container, "name") + " was restarted after " + last_end.text()};
    if (text_at(container, "name") != kMainContainer) continue;
    pod.running = part_at(container, "state.running").is_object();
    const Json& terminated = part_at(container, "state.terminated");
    if (!terminated.is_object()) continue;
    pod.finished = true;
    pod.terminated = why_of(terminated);
    pod.exit_status = number_at(terminated, "exitCode");
  }
}

}  // namespace

Json parse_object(std::string_view text) {
  Json json = Json::parse(text, nullptr, false);
  return json.is_discarded() ? Json() : std::move(json);
}

const Json& part_at(const Json& object, std::string_view path) {
  const Json* part = &object;
  for (const std::string_view key : split(path, '.')) part = &member_of(*part, key);
  return *part;
}

std::string text_at(const Json& object, std::string_view path) { return as_text(part_at(object, path)); }

std::string label_of(const Json& object, const char* label) {
  return as_text(member_of(part_at(object, "metadata.labels"), label));
}

Why condition_of(const Json& object, std::string_view type, std::string_view status) {
  for (const Json& condition : part_at(object, "status.conditions")) {
    if (text_at(condition, "type") != type || text_at(condition, "status") != status) continue;
    Why why = why_of(condition);
    if (!why) why.reason = type;
    return why;
  }
  return {};
}

Pod read_pod(const Json& object) {
  const std::string index =
      as_text(member_of(part_at(object, "metadata.annotations"), "batch.kubernetes.io/job-completion-index"));
  const std::string phase = text_at(object, "status.phase");
  Pod pod{.name = text_at(object, "metadata.name"),
          .created = text_at(object, "metadata.creationTimestamp"),
          .group = label_of(object, "jobset.sigs.k8s.io/replicatedjob-name"),
          .slice = static_cast<int>(parse_int(label_of(object, "jobset.sigs.k8s.io/job-index")).value_or(0)),
          .index = static_cast<int>(parse_int(index).value_or(-1)),
          .node = text_at(object, "spec.nodeName"),
          .address = text_at(object, "status.podIP"),
          .finished = phase == "Failed" || phase == "Succeeded",
          .deleted = !text_at(object, "metadata.deletionTimestamp").empty(),
          .status = why_of(part_at(object, "status")),
          .disruption = condition_of(object, "DisruptionTarget", "True"),
          .unscheduled = condition_of(object, "PodScheduled", "False")};
  read_containers(part_at(object, "status.initContainerStatuses"), pod);
  read_containers(part_at(object, "status.containerStatuses"), pod);
  return pod;
}

Node read_node(const Json& object) {
  Node node{.not_ready = condition_of(object, "Ready", "Unknown"),
            .cordoned = part_at(object, "spec.unschedulable") == true};
  if (!node.not_ready) node.not_ready = condition_of(object, "Ready", "False");
  for (const auto& [key, value] : part_at(object, "metadata.labels").items()) node.labels[key] = as_text(value);
  for (const Json& taint : part_at(object, "spec.taints")) {
    if (text_at(taint, "effect") != "PreferNoSchedule") node.taints.push_back(text_at(taint, "key"));
  }
  return node;
}

Event read_event(const Json& object) {
  return {text_at(object, "involvedObject.kind") + " " + text_at(object, "involvedObject.name"),
          text_at(object, "type") == "Warning", why_of(object), text_at(object, "lastTimestamp")};
}

void note_event(Sighting& seen, const Event& event) {
  constexpr size_t kMostEvents = 200;
  const std::string& reason = event.why.reason;
  std::erase_if(seen.events, [&](const Event& old) { return old.about == event.about && old.why.reason == reason; });
  if (seen.events.size() == kMostEvents) seen.events.erase(seen.events.begin());
  seen.events.push_back(event);
  if (reason == "FailedCreate" || reason == "JobCreationFailed") seen.refusal = event;
  const bool of_pull = reason == "Pulling" || reason == "Pulled" || reason == "Failed" || reason == "BackOff";
  if (!of_pull || !event.about.starts_with("Pod ")) return;
  // A list of events is not in order of time.
  const std::string name = event.about.substr(4);
  if (Event& latest = seen.pulls[name]; event.time >= latest.time) latest = event;
  for (auto& [uid, pod] : seen.pods) {
    if (pod.name == name) pod.pull = pull_of(seen, name);
  }
}

Pod& note_pod(Sighting& seen, const std::string& uid, Pod pod) {
  if (!seen.pods.contains(uid)) seen.refusal.reset();
  Pod& known = seen.pods[uid];
  pod.troubled = known.troubled;
  pod.pull = pull_of(seen, pod.name);
  if (!pod.disruption && known.deleted) pod.disruption = known.disruption;
  return known = std::move(pod);
}

}  // namespace shakedown::backend::kubernetes
