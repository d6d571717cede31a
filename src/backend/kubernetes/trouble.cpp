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

bool says_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

// The kubelet tries again after 10, 20, 40 and 80 s, and a pod keeps its last error until a pull has ended.
std::optional<Duration> patience_with_pull(const Pod& pod) {
  if (pod.waiting.reason == "InvalidImageName" || pod.waiting.reason == "ErrImageNeverPull") return 0s;
  if (pod.pull == Pull::under_way) return std::nullopt;
  const bool refused = says_any(lower(pod.waiting.message), {"not found", "manifest unknown", "unauthorized",
                                                             "forbidden", "denied", "no match for platform"});
  if (pod.pull == Pull::unknown) return refused ? 2min : 20min;
  return refused ? kSecondTry : 70s;
}

// A full quota, a webhook that does not answer, or JobSet, which refuses a slice's other pods until the first has a
// node.
bool may_pass(const Event& refusal) {
  return says_any(refusal.why.message, {"exceeded quota", "status unknown for quota", "follower pod", "leader pod"}) ||
         !says_any(refusal.why.message, {"is forbidden", "is invalid", "denied the request"});
}

const Event* last_word_of_kueue(const Sighting& seen) {
  return last_event(seen, [](const Event& each) {
    return each.about.starts_with("Workload ") &&
           (each.warning || each.why.reason == "Pending" || each.why.reason == "QuotaReserved");
  });
}

// How far a pod that does not run has come, and what holds it there. The lowest is the likeliest to hold up the others.
std::pair<int, std::string> what_holds(const Pod& pod, const Sighting& seen) {
  const auto last_about_it = [&](const auto& wanted) {
    return last_event(seen, [&](const Event& each) { return each.about == "Pod " + pod.name && wanted(each); });
  };
  if (pod.node.empty()) {
    const Event* scaling =
        last_about_it([](const Event& each) { return says_any(each.why.reason, {"ScaleUp", "Nominated"}); });
    return {pod.unscheduled ? 0 : 3, about(pod, pod.unscheduled ? pod.unscheduled : Why{"waiting for the scheduler"}) +
                                         (scaling != nullptr ? "; " + scaling->why.text() : "")};
  }
  const auto pull = seen.pulls.find(pod.name);
  if (pull != seen.pulls.end() && pull->second.why.reason == "Pulling") return {2, about(pod, pull->second.why)};
  if (pod.waiting) return {1, about(pod, pod.waiting)};
  const Event* warning =
      last_about_it([](const Event& each) { return each.warning && each.why.reason != "FailedScheduling"; });
  if (warning != nullptr) return {1, about(pod, warning->why)};
  return {4, about(pod, {"starting"})};
}

std::optional<Trouble> failure_to_start(const Pod& pod, int host) {
  const std::string& reason = pod.waiting.reason;
  const std::string text = about(pod, pod.waiting);
  if (says_any(reason, {"Image", "RegistryUnavailable", "SignatureValidationFailed"})) {
    const auto patience = patience_with_pull(pod);
    if (!patience) return std::nullopt;
    return Trouble{Cause::image_pull, "The image could not be pulled. Check its name and the target's `pull_secrets`.",
                   text, host, *patience};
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
  if (pod.exit_status == protocol::kCutOffStatus) {
    return {
        Cause::bad_config,
        "The pod could not use the target's `shared`. Without `exec` it must read and write there, and for a bucket "
        "have rclone; check `shared_here` too.",
        text};
  }
  if (pod.exit_status == 0 || pod.exit_status == protocol::kAbandonedStatus) {
    return {Cause::storage,
            "The pod gave up waiting for Shakedown. Resume sooner, or raise the target's `keep` or `owner_timeout`.",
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

std::optional<Trouble> trouble_of(const Sighting& seen, bool started, size_t hosts) {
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
  // Kueue would keep it in the queue for ever.
  const Event* word = seen.suspended ? last_word_of_kueue(seen) : nullptr;
  if (word != nullptr && contains(word->why.message, "unavailable in ClusterQueue")) {
    return Trouble{
        Cause::bad_config,
        "The queue has no quota of any size for a resource that the job requests. Use another queue or none, or "
        "request less.",
        about(*word), std::nullopt, kSecondTry};
  }
  if (seen.pods.size() >= hosts || !seen.refusal || may_pass(*seen.refusal)) return std::nullopt;
  return Trouble{Cause::bad_config, "The cluster refuses the job's pods. Correct the target.", about(*seen.refusal),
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

std::string why_waiting(const Sighting& seen, size_t hosts) {
  if (seen.suspended) {
    const Event* word = last_word_of_kueue(seen);
    return word != nullptr ? word->why.text() : "suspended until it is admitted";
  }
  std::vector<std::pair<int, std::string>> held;
  for (const auto& [uid, pod] : seen.pods) {
    if (!pod.running && !pod.gone) held.push_back(what_holds(pod, seen));
  }
  // JobSet's refusals only follow from what holds the first pod.
  if (seen.pods.size() < hosts && seen.refusal) held.emplace_back(1, about(*seen.refusal));
  if (held.empty()) return seen.pods.size() < hosts ? "waiting for its pods to be created" : "";
  const auto running = std::ranges::count_if(seen.pods, [](const auto& each) { return each.second.running; });
  const std::string& first = std::ranges::min_element(held)->second;
  return hosts == 1 ? first : fmt::format("{} of {} pods run; {}", running, hosts, first);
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
