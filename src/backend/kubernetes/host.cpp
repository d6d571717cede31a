#include "backend/kubernetes/host.h"

#include <fmt/core.h>

#include "backend/host_runner.h"
#include "model/stack/prepared.h"
#include "stack/build/remote.h"

namespace shakedown::backend::kubernetes {

using namespace std::chrono_literals;
using protocol::Stage;

bool Patience::has_run_out(const std::optional<Trouble>& trouble, Time now) {
  if (!trouble || trouble->cause != cause_) since_.reset();
  if (!trouble) return false;
  cause_ = trouble->cause;
  since_ = since_.value_or(now);
  return now - *since_ >= trouble->patience;
}

Host::Host(Site& site, const Launch& launch, int number, Dial dial, Callback changed)
    : site_(site), launch_(launch), number_(number), dial_(std::move(dial)), changed_(std::move(changed)) {
  const auto result = read_file_if_exists(launch.folder / protocol::result_name(number));
  over_ = result.has_value();
  failed_ = result && !protocol::ended_well(*result);
}

void Host::offer(const Pod& pod) {
  if (pod_ == nullptr) pod_ = &pod;
}

bool Host::was_heard_lately() const {
  return link_ && link_->last_stage() && site_.context.loop.now() - link_->heard() < 15s;
}

void Host::review(const Cluster& cluster, bool started) {
  if (lost_) return;
  if (pod_ != nullptr && pod_->running && !pod_->gone) {
    if (!link_) link_.emplace(site_.context.loop, dial_, launch_, number_, pod_->name, changed_);
    link_->tend();
    repeat_orders();
  } else if (link_) {
    link_->see_off();
  }
  if (!over_ && link_ && link_->saved()) {
    over_ = true;
    failed_ = !protocol::ended_well(link_->detail());
    trouble_ = trouble_in_cluster(cluster, started);
  }
  if (!is_beyond_hope(cluster, started)) return;
  lost_ = true;
  if (std::exchange(over_, true)) return;
  failed_ = true;
  if (started && pod_ != nullptr && pod_->finished && !pod_->gone) salvage_log();
}

bool Host::is_beyond_hope(const Cluster& cluster, bool started) {
  const Time now = site_.context.loop.now();
  auto trouble = trouble_on_link(started);
  bool final = trouble.has_value();
  if (const auto current = cluster.current_since(); !final && current) {
    trouble = trouble_in_cluster(cluster, started);
    // After an outage, nodes pass for lost until their kubelets have reported again.
    if (trouble && trouble->cause == Cause::node_lost && !pod_->deleted && !pod_->finished && now - *current < 30s) {
      trouble.reset();
    }
    // A pod that answers is alive, whatever is said of its node; one that is being deleted still has its last words.
    const bool dying = trouble && pod_ != nullptr && pod_->deleted && pod_->running && !pod_->gone;
    const bool heard = is_in_contact() && (pod_->finished || pod_->gone || now - link_->heard() < 12s);
    if (dying && !over_) failed_ = true;
    if (dying && started && trouble->cause != Cause::node_lost) trouble->patience = 40s;
    final = patience_.has_run_out(heard && (started || !dying) ? std::nullopt : trouble, now);
    if (!trouble && link_ && now - std::max(link_->heard(), *current) > 10min) {
      trouble = {Cause::network, kOutOfEarshot, link_->last_error(), number_};
      final = true;
    }
  }
  if (final && !over_) trouble_ = std::move(trouble);
  return final;
}

std::optional<Trouble> Host::trouble_in_cluster(const Cluster& cluster, bool started) const {
  if (pod_ == nullptr) {
    if (!started) return std::nullopt;
    return Trouble{Cause::preempted,
                   "The job's pods were removed while Shakedown was away.",
                   fmt::format("host {} has no pod any more", number_),
                   std::nullopt,
                   0s,
                   true};
  }
  const auto not_ready = cluster.why_not_ready(pod_->node);
  auto trouble = trouble_of(*pod_, number_, not_ready ? &*not_ready : nullptr);
  // A node that has only just joined may not be ready yet.
  if (trouble && not_ready && !link_ && !pod_->deleted && !started) trouble->patience = 1min;
  return trouble;
}

std::optional<Trouble> Host::trouble_on_link(bool started) const {
  if (!link_) return std::nullopt;
  if (!link_->refusal().empty()) {
    return Trouble{Cause::bad_config,
                   "The job could not be put into the pod. That needs an image with sh, head, wc, chmod, mv and uname, "
                   "and `exec`; where that is forbidden, give the target `exec: false`.",
                   link_->refusal()};
  }
  if (started && is_at(Stage::empty)) {
    return Trouble{Cause::preempted, "The job's pods were replaced while Shakedown was away.",
                   fmt::format("pod {} is not the one that the job started in", pod_->name)};
  }
  if (is_at(Stage::unwritable))
    return Trouble{Cause::storage, "The pod could not store the job's files.", link_->detail()};
  if (!is_at(Stage::unbuilt)) return std::nullopt;
  const BuildFailure failure = stack::remote_build_failure(launch_.job, link_->detail());
  return Trouble{failure.cause, failure.hint, failure.text};
}

std::optional<Trouble> Host::trouble() const {
  const std::string loss =
      read_file_if_exists(launch_.folder / loss_name(number_)).value_or(link_ ? link_->loss() : "");
  if (!loss.empty()) return Trouble{Cause::storage, "The job's files could not all be collected.", loss};
  protocol::HostResult result;
  if (protocol::decode(read_file_if_exists(launch_.folder / protocol::result_name(number_)).value_or(""), result)) {
    if (result.stopped_by != protocol::StoppedBy::signal) return std::nullopt;
    // The news of an eviction can come after its effect.
    return trouble_ || pod_ == nullptr || !pod_->deleted ? trouble_ : trouble_of(*pod_, number_, nullptr);
  }
  if (trouble_ || !over_) return trouble_;
  if (auto late = pod_ != nullptr ? trouble_of(*pod_, number_, nullptr) : std::nullopt) return late;
  return Trouble{Cause::node_lost, "The host's runner was killed before it could write a result.",
                 "the result file is missing", number_};
}

void Host::go(const std::string& coordinator) {
  coordinator_ = coordinator;
  repeat_orders();
}

void Host::signal(int number) {
  signal_ = number;
  signal_sent_on_ = 0;
  repeat_orders();
}

void Host::instruct(const std::string& line) {
  requests_ += line + "\n";
  requests_sent_on_ = 0;
  repeat_orders();
}

void Host::repeat_orders() {
  const auto is_due = [this](int& sent_on) {
    return std::exchange(sent_on, link_->generation()) != link_->generation();
  };
  // A host that is stopped still starts, so that it leaves a result like the others.
  if (is_at(Stage::ready) && !coordinator_.empty() && is_due(go_sent_on_)) {
    link_->say(protocol::Say::go, std::to_string(number_), coordinator_);
  }
  if (is_at(Stage::running) && !requests_.empty() && is_due(requests_sent_on_))
    link_->say(protocol::Say::request, "", requests_);
  if (is_at(Stage::running) && signal_ != 0 && is_due(signal_sent_on_)) {
    link_->say(protocol::Say::signal, "", std::to_string(signal_));
  }
}

// The agent died with its container, as under a memory limit; the kubelet still has what it printed.
void Host::salvage_log() {
  const Request request{
      .path = fmt::format("{}/{}/log?container={}", site_.api.path("pods"), pod_->name, kMainContainer),
      .patience = 10s};
  salvage_ = std::make_unique<Errand>(site_, request, 10s, [this](const Reply& reply) {
    constexpr size_t kEnoughToMatch = 512;
    const fs::path log = launch_.folder / protocol::log_name(number_);
    if (reply.ok())
      append_file(log, rest_of_log(reply.body, read_file_end(log, kEnoughToMatch), log_size(launch_, number_)));
    salvage_.reset();
    changed_();
  });
}

std::string_view rest_of_log(std::string_view container_log, std::string_view known_end, size_t known_size) {
  if (container_log.substr(0, known_size).ends_with(known_end)) {
    return container_log.substr(std::min(known_size, container_log.size()));
  }
  // The kubelet has rotated its start away, or the agent died before it had printed all that it had sent.
  const size_t at = container_log.rfind(known_end);
  return at == std::string_view::npos ? "" : container_log.substr(at + known_end.size());
}

}  // namespace shakedown::backend::kubernetes
