#include "backend/kubernetes/trouble.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "protocol/frames.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;

// The kubelet and the Job controller both try again after 10 s.
constexpr Duration kSecondTry = 15s;

std::string about(const Pod& pod, const Why& why) {
  return fmt::format("pod {}{}: {}", pod.name, pod.node.empty() ? "" : " on " + pod.node, why.text());
}

std::string about(const Event& event) { return event.about + ": " + event.why.text(); }

const Event* last_event(const Sighting& seen, const auto& wanted) {
  const auto found = std::find_if(seen.events.rbegin(), seen.events.rend(), wanted);
  return found == seen.events.rend() ? nullptr : &*found;
}

std::optional<Trouble> disruption_of(const Pod& pod, int host) {
  const Why& why = pod.status ? pod.status : pod.disruption;
  if (!why) return std::nullopt;
  const std::string text = about(pod, why);
  if (why.reason == "Evicted" && (contains(why.message, "ephemeral") || contains(why.message, "EmptyDir"))) {
    return Trouble{Cause::storage, "The kubelet evicted the pod for lack of disk space. Write large files to a volume.",
                   text, host};
  }
  if (why.reason == "DeletionByTaintManager" || why.reason == "DeletionByPodGC" || why.reason == "NodeLost") {
    return Trouble{Cause::node_lost, "The pod's node stopped answering, or was removed.", text, host};
  }
  if (why.reason == "UnexpectedAdmissionError") {
    return Trouble{Cause::device_fault, "The node could not give the pod its devices.", text, host};
  }
  if (why.reason.starts_with("OutOf")) return Trouble{Cause::capacity, "The node had no room for the pod.", text, host};
  if (why.reason == "DeadlineExceeded") return Trouble{Cause::timeout, "The pod reached a deadline of its own.", text};
  return Trouble{Cause::preempted,
                 why.reason == "PreemptionByScheduler"
                     ? "A pod of higher priority took the node."
                     : "The pod was evicted, as when its node is drained or shut down.",
                 text, host};
}

std::optional<Trouble> failure_to_start(const Pod& pod, int host) {
  const std::string& reason = pod.waiting.reason;
  const std::string text = about(pod, pod.waiting);
  if (contains(reason, "Image") || reason == "RegistryUnavailable") {
    return Trouble{Cause::image_pull, "The image could not be pulled. Check its name and the target's `pull_secrets`.",
                   text, host, reason == "InvalidImageName" || reason == "ErrImageNeverPull" ? 0s : kSecondTry};
  }
  if (reason == "CreateContainerConfigError") {
    return Trouble{Cause::bad_config, "The pod cannot be set up as the target asks. Check its `secrets` and patches.",
                   text, std::nullopt, kSecondTry};
  }
  if (reason.empty()) return std::nullopt;
  return Trouble{Cause::device_fault, "A container of the pod, such as a sidecar, does not start on this node.", text,
                 host, 3min};
}

Trouble early_end(const Pod& pod, int host) {
  const std::string text = about(pod, pod.terminated) + fmt::format(" (status {})", pod.exit_status);
  if (pod.terminated.reason == "StartError" || pod.terminated.reason == "ContainerCannotRun") {
    return {Cause::bad_config, "The container could not start. Its image must have /bin/sh.", text};
  }
  if (pod.exit_status == 0 || pod.exit_status == protocol::kAbandonedStatus) {
    return {Cause::storage, "The pod gave up waiting for Shakedown. Resume sooner, or raise the target's `keep`.",
            text};
  }
  return {Cause::node_lost, "The pod's container was killed before its files could be fetched.", text, host};
}

}  // namespace

std::optional<Trouble> trouble_of(const Pod& pod, int host, const Why* node_not_ready) {
  if (pod.terminated.reason == "OOMKilled") {
    return Trouble{Cause::host_oom, "The pod went over its memory limit. Raise `resources.memory`, or use less.",
                   about(pod, pod.terminated), host};
  }
  // A pod can be marked as disrupted and then be spared.
  if (auto disrupted = disruption_of(pod, host); disrupted && (pod.deleted || pod.finished)) return disrupted;
  if (node_not_ready != nullptr) {
    return Trouble{Cause::node_lost, "The pod's node stopped answering, or was removed.",
                   fmt::format("node {}: {}", pod.node, node_not_ready->text()), host, 5s};
  }
  if (pod.deleted) {
    return Trouble{
        Cause::preempted, "Something outside Shakedown deleted the pod.", about(pod, {"deleted"}), host, 0s, true};
  }
  if (pod.finished) return early_end(pod, host);
  return pod.running ? std::nullopt : failure_to_start(pod, host);
}

std::optional<Trouble> trouble_of(const Sighting& seen, bool started) {
  if (seen.deleted) return Trouble{Cause::preempted, "Something outside Shakedown deleted the job.", "deleted"};
  if (seen.suspended && (started || !seen.pods.empty())) {
    const Event* event = last_event(seen, [](const Event& each) {
      return each.why.reason == "Preempted" || each.why.reason == "Stopped" || each.why.reason.starts_with("Evicted");
    });
    // Pods and workloads come by separate watches, so news of the first pod can overtake that of the admission.
    return Trouble{Cause::preempted, "The job was suspended, as Kueue does to make room for another.",
                   event != nullptr ? about(*event) : "suspended after it had been admitted", std::nullopt,
                   started ? 0s : 15s};
  }
  if (seen.failed) {
    const bool late = seen.failed.reason == "DeadlineExceeded";
    return Trouble{late ? Cause::timeout : Cause::preempted,
                   "Kubernetes gave the job up.",
                   seen.failed.text(),
                   std::nullopt,
                   kSecondTry,
                   !late};
  }
  const Event* refusal = last_event(seen, [](const Event& each) { return each.why.reason == "FailedCreate"; });
  if (!seen.pods.empty() || refusal == nullptr) return std::nullopt;
  const std::string& message = refusal->why.message;
  if (contains(message, "exceeded quota") || !(contains(message, "is forbidden") || contains(message, "is invalid"))) {
    return std::nullopt;
  }
  return Trouble{Cause::bad_config, "The cluster refuses the job's pods. Correct the target.", about(*refusal),
                 std::nullopt, kSecondTry};
}

std::optional<Trouble> reason_for_waiting(const Sighting& seen) {
  for (const auto& [uid, pod] : seen.pods) {
    if (pod.unscheduled) {
      return Trouble{Cause::capacity, "No node could take the pod before the wait ended.", about(pod, pod.unscheduled)};
    }
    if (auto stuck = failure_to_start(pod, 0)) {
      stuck->host.reset();
      return stuck;
    }
  }
  const Event* event = last_event(seen, [](const Event& each) { return each.warning || each.why.reason == "Pending"; });
  if (event == nullptr) return std::nullopt;
  if (event->why.reason == "FailedMount" || event->why.reason == "FailedAttachVolume") {
    return Trouble{Cause::storage, "A volume could not be mounted.", about(*event)};
  }
  return Trouble{Cause::capacity, "The cluster had not started the job when the wait ended.", about(*event)};
}

std::vector<std::string> account_of(const Sighting& seen) {
  std::vector<std::string> lines;
  lines.reserve(seen.pods.size() + seen.events.size());
  for (const auto& [uid, pod] : seen.pods) {
    lines.push_back(about(pod, {pod.deleted    ? "deleted"
                                : pod.finished ? "finished"
                                : pod.running  ? "running"
                                               : "pending"}));
  }
  std::ranges::sort(lines);
  for (const Event& event : seen.events) lines.push_back(about(event));
  return lines;
}

}  // namespace shakedown::backend::kubernetes
