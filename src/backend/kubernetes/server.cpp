#include "backend/kubernetes/server.h"

#include <fmt/core.h>

#include "backend/failures.h"
#include "base/text.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;

// For a later owner: the pod's name and its container's restarts, as they were when the job started.
fs::path start_note(const Launch& launch, int host) { return launch.folder / fmt::format(".server-{}", host); }

// As against its container, which may start again in it.
bool has_ended(const Pod& pod) { return pod.deleted || (pod.finished && pod.status); }

}  // namespace

Server::Server(Site& site, const RolePods& pods, int number, Callback changed)
    : site_(site),
      pods_(pods),
      number_(number),
      log_(site, pods.launch.folder / protocol::log_name(number), pods.container, std::move(changed)) {
  loss_ = try_attempt_files([&] {
    over_ = read_file_if_exists(pods.launch.folder / protocol::result_name(number)).has_value();
    const std::string note = read_file_if_exists(start_note(pods.launch, number)).value_or("");
    first_pod_ = split(note, ' ').front();
    restarts_at_start_ = static_cast<int>(parse_int(split(note, ' ').back()).value_or(0));
  });
}

const Container& Server::container() const {
  static const Container kUnknown;
  if (pod_ == nullptr) return kUnknown;
  const auto found = pod_->containers.find(pods_.container);
  return found == pod_->containers.end() ? kUnknown : found->second;
}

void Server::offer(const Pod& pod) {
  if (pod_ != nullptr && !(pods_.may_restart && has_ended(*pod_) && !has_ended(pod))) return;
  if (!first_pod_.empty() && pod.name != first_pod_) {
    earlier_restarts_ = (pod_ != nullptr ? restarts() : 0) + 1;
    restarts_at_start_ = 0;
  }
  pod_ = &pod;
}

bool Server::is_up() const { return container().running && !has_ended(*pod_); }

void Server::start() {
  first_pod_ = pod_->name;
  restarts_at_start_ = container().restarts;
  loss_ = try_attempt_files(
      [&] { write_file(start_note(pods_.launch, number_), fmt::format("{} {}", first_pod_, restarts_at_start_)); });
}

void Server::dismiss(const std::optional<protocol::HostResult>& head) {
  dismissed_ = true;
  head_ = head;
}

void Server::review(const Cluster& cluster, const Sighting& seen, bool started) {
  using Until = ContainerLog::Until;
  if (over_) return;
  if (cluster.current_since()) {
    const auto of_pod = trouble_of_pod(cluster);
    out_of_reach_ = of_pod && of_pod->cause == Cause::node_lost;
    if (!has_failed()) started ? watch_it_serve(cluster, seen) : watch_it_start(cluster);
  }
  const bool ends = dismissed_ || (!started && has_failed());
  if (pod_ != nullptr && !out_of_reach_)
    log_.tend(*pod_, exit_ ? Until::exit : ends ? Until::now : Until::further_notice);
  if (ends && (pod_ == nullptr || out_of_reach_ || log_.is_whole())) conclude();
}

// What befalls the pod, and not the program in it.
std::optional<Trouble> Server::trouble_of_pod(const Cluster& cluster) const {
  if (pod_ == nullptr) return std::nullopt;
  const auto not_ready = cluster.why_not_ready(pod_->node);
  // After an outage, nodes pass for lost until their kubelets have reported again.
  const bool node_lost = not_ready && site_.context.loop.now() - *cluster.current_since() >= 30s;
  if (!node_lost && !has_ended(*pod_)) return std::nullopt;
  return trouble_of(*pod_, number_, node_lost ? &*not_ready : nullptr);
}

// A server may fail a few times while the others come up.
void Server::watch_it_start(const Cluster& cluster) {
  constexpr int kMostRestarts = 2;
  if (pod_ == nullptr) return;
  auto trouble = trouble_of_pod(cluster);
  const Container& its = container();
  if (!trouble && !its.running && its.exit && (its.restarts >= kMostRestarts || its.exit->status == 0)) {
    exit_ = its.exit;
    return;
  }
  if (!trouble && !pod_->finished) trouble = trouble_of(*pod_, number_, nullptr);
  if (pods_.owns_its_pods() && patience_.has_run_out(trouble, site_.context.loop.now())) trouble_ = std::move(trouble);
}

void Server::watch_it_serve(const Cluster& cluster, const Sighting& seen) {
  const Container& its = container();
  const bool has_exited = its.exit && (!its.running || its.restarts > restarts_at_start_);
  if (pods_.may_restart) {
    if (has_exited && !has_ended(*pod_)) last_own_exit_ = its.exit;
    // Its Job starts it again, unless it exits with status 0 or its slice has used up its restarts.
    const bool is_done =
        has_exited && !its.running && its.exit->status == 0 && !has_ended(*pod_) && pods_.owns_its_pods();
    const bool given_up =
        restarts() > 0 && contains(seen.failed.message, fmt::format("-{}-{}", pods_.group, pod_->slice));
    if (!is_done && !given_up) return;
    if (last_own_exit_) {
      exit_ = last_own_exit_;
    } else if (pods_.owns_its_pods()) {
      trouble_ = {Cause::preempted, "The slice lost more pods than its `restarts` allow.", seen.failed.text(), number_};
    }
    return;
  }
  if (pod_ == nullptr || pod_->name != first_pod_) {
    if (!pods_.owns_its_pods()) return;
    trouble_ = {Cause::preempted,
                "The job's pods were removed while Shakedown was away.",
                fmt::format("pod {} is gone", first_pod_),
                std::nullopt,
                0s,
                true};
  } else if (auto trouble = trouble_of_pod(cluster); trouble && its.restarts == restarts_at_start_) {
    if (pods_.owns_its_pods() && patience_.has_run_out(trouble, site_.context.loop.now()))
      trouble_ = std::move(trouble);
  } else if (has_exited) {
    exit_ = its.exit;
  }
}

std::string Server::exit_text() const {
  return fmt::format("container {} of pod {} ended: {} (status {})", pods_.container, pod_->name, exit_->why.text(),
                     exit_->status);
}

void Server::conclude() {
  using protocol::RoleEnd;
  over_ = true;
  const int64_t head_ended = head_ ? head_->ended_ms : 0;
  const int64_t exited = exit_ && exit_->time ? exit_->time->time_since_epoch().count() : head_ended;
  // A server may go because its client has, which is a moment before the head's script ends. One that fails then has
  // still failed.
  constexpr int64_t kPartingMs = 3000;
  const bool may_part = head_ && head_->ended_well() && exit_ && exit_->status == 0;
  if (head_ && head_->stopped_by == protocol::StoppedBy::nobody && exited > head_ended - (may_part ? kPartingMs : 0))
    exit_.reset();
  if (head_ && head_->ended_well() && trouble_ && trouble_->bystander) trouble_.reset();
  if (trouble_ || !loss_.empty() || !log_.loss().empty()) return;
  protocol::HostResult result{.started_ms = head_ ? head_->started_ms : exited,
                              .ended_ms = exit_ ? exited : head_ended,
                              .machine = pod_ != nullptr ? pod_->node : "",
                              .role = pods_.role};
  // Its time is the head's, and must not count as more.
  result.setup_ms = head_ ? head_->setup_ms : 0;
  if (exit_) {
    result.status = exit_->status;
    result.out_of_memory = exit_->why.reason == "OOMKilled";
    result.role_end = first_pod_.empty() ? RoleEnd::never_ready : RoleEnd::ended_early;
    result.role_trouble = exit_text();
    if (pods_.may_restart && restarts() > 0) result.role_trouble += ", after " + count_of(restarts(), "restart");
  } else if (head_ && head_->ended_well()) {
    result.role_end = RoleEnd::dismissed;
  } else {
    result.stopped_by = protocol::StoppedBy::engine;
  }
  loss_ = try_attempt_files([&] {
    append_file(pods_.launch.folder / protocol::log_name(number_), "");
    write_file(pods_.launch.folder / protocol::result_name(number_), protocol::encode(result));
  });
}

std::optional<Trouble> Server::trouble() const {
  if (trouble_) return trouble_;
  if (exit_ && first_pod_.empty()) {
    return Trouble{Cause::bad_config,
                   fmt::format("Pathways' {} does not start. Check its image and its `args`.", pods_.role), exit_text(),
                   number_};
  }
  const std::string& loss = loss_.empty() ? log_.loss() : loss_;
  if (loss.empty()) return std::nullopt;
  return Trouble{Cause::storage, "A server's log could not be collected.", loss};
}

int Server::allowed_restarts() const {
  return pods_.may_restart && !first_pod_.empty() && !has_failed() ? restarts() : 0;
}

}  // namespace shakedown::backend::kubernetes
