#include "backend/gcp/attempt.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/failures.h"
#include "backend/gcp/keys.h"
#include "backend/ownership.h"
#include "base/text.h"
#include "base/url.h"

namespace shakedown::backend::gcp {

SHAKEDOWN_JSON(Vm, name, internal, external)
SHAKEDOWN_JSON(Progress, zone, asked_ms, answers, operation, vms)

namespace {

constexpr Duration kUsualZoneTimeout = std::chrono::minutes(15);
// A request whose reply was lost may have been carried out, and show this much later.
constexpr Duration kLateCreation = std::chrono::seconds(15);
// Lists in a row. What was just created may take a moment to show.
constexpr int kAbsencesWhenNew = 12;
constexpr int kAbsencesWhenRunning = 2;

Failure refusal(const std::string& zone, const std::string& message) {
  return failure_here(Cause::bad_config,
                      "Google Cloud refused the request. Correct the target's keys, or the login's rights.",
                      fmt::format("{}: {}", zone, message));
}

// Asking again would only repeat how an operation ended, and the TPU API reports some stock-outs as internal errors.
bool another_zone_may_do(const Answer& ending) {
  return ending.outcome == CallResult::no_room || ending.outcome == CallResult::passing;
}

}  // namespace

Attempt::Attempt(const Cloud& cloud, const Launch& launch) : cloud_(cloud), launch_(launch) {
  if (!launch.handle.empty()) progress_ = parse_json(launch.handle, "the attempt's stored handle").get<Progress>();
}

void Attempt::begin(Observer& observer) {
  observer_ = &observer;
  if (!progress_.vms.empty()) return run_job();
  const Time expiry = expiry_of(launch_.job, loop().now());
  busy_ = true;
  const auto prepare = [this, expiry] {
    const fs::path& home = cloud_.context.home;
    const std::string key = make_keys(keys_folder(home, launch_.resource), *launch_.job.where.target.gcp, expiry);
    order_ = {launch_.resource, "", owner_id(home), {}, key};
  };
  offload_guarded(loop(), prepare, [this](const std::string& error) {
    busy_ = false;
    if (ended_) return release_when_idle();
    if (!error.empty()) return end(failure_here(Cause::storage, "No ssh key could be made.", error));
    in_zone_since_ = loop().now();
    if (progress_.zone.empty()) {
      progress_.zone = launch_.job.where.target.gcp->zone;
      return ask();
    }
    if (progress_.operation.empty()) return has_lapsed() ? ask_again() : create();
    watch_ = cloud_.lookout.watch(watch_for(&Attempt::while_waiting));
  });
}

void Attempt::ask() {
  progress_.asked_ms = loop().now().time_since_epoch().count();
  progress_.operation.clear();
  failures_ = absences_ = 0;
  create();
}

// Google's clock is not this machine's.
bool Attempt::has_lapsed() const {
  const Duration validity = validity_of(launch_.job);
  const auto leeway = std::clamp<Duration>(validity / 10, std::chrono::seconds(1), std::chrono::minutes(1));
  return loop().now() + leeway >= Time(Duration(progress_.asked_ms)) + validity;
}

void Attempt::ask_again() {
  watch_.reset();
  ++lapses_;
  busy_ = true;
  dispose({}, [this] {
    busy_ = false;
    ended_ ? release_when_idle() : ask();
  });
}

void Attempt::create() {
  store_progress();
  order_.asked = Time(Duration(progress_.asked_ms));
  order_.zone = progress_.zone;
  busy_ = true;
  offload_result(
      loop(), [this] { return cloud_.api.call(create_request(launch_.job, order_)); },
      [this](const Answer& answer) { on_created(answer); });
}

void Attempt::on_created(const Answer& answer) {
  busy_ = false;
  if (const std::string name = text_at(answer.body, "/name"); !name.empty()) {
    const std::string id = url_encoded(name.substr(name.rfind('/') + 1));
    progress_.operation = place_of(launch_.job, progress_.zone).path("operations/" + id);
  }
  unsure_until_ = answer.outcome == CallResult::passing ? loop().now() + kLateCreation : Time();
  if (ended_) return release_when_idle();
  if (answer.outcome == CallResult::passing) {
    wait_for(answer.message);
    timer_ = loop().after(growing_pause(++failures_), [this] { has_lapsed() ? ask_again() : create(); });
  } else if (answer.outcome == CallResult::no_room) {
    leave_zone(answer.message);
  } else if (answer.ok() || answer.outcome == CallResult::exists) {
    store_progress();
    watch_ = cloud_.lookout.watch(watch_for(&Attempt::while_waiting));
  } else {
    end(refusal(progress_.zone, answer.message));
  }
}

void Attempt::while_waiting(const Sight& sight) {
  if (!sight.listed.ok()) {
    wait_for(sight.listed.message);
    if (sight.listed.outcome != CallResult::passing) end(refusal(progress_.zone, sight.listed.message));
    return;
  }
  const JobSpec& job = launch_.job;
  const bool was_creating = !progress_.operation.empty();
  if (sight.operation) progress_.operation = watch_->operation = "";
  const std::string state = sight.holding != nullptr ? sight.holding->state : "";
  if (state == "FAILED" && has_lapsed()) return ask_again();
  const Answer& ending = state == "FAILED" ? sight.holding->error : sight.operation.value_or(Answer());
  if (another_zone_may_do(ending)) return leave_zone(ending.message.empty() ? "it failed" : ending.message);
  if (!ending.ok() && ending.outcome != CallResult::exists) return end(refusal(progress_.zone, ending.message));

  std::vector<Vm> vms = sight.holding != nullptr ? ready_vms(job, launch_.resource, *sight.holding) : std::vector<Vm>();
  if (std::ssize(vms) == job.where.total_hosts()) {
    progress_.vms = std::move(vms);
    progress_.operation.clear();
    store_progress();
    return run_job();
  }
  if (!vms.empty())
    return end(
        refusal(progress_.zone, fmt::format("it made {} VMs for {} hosts", vms.size(), job.where.total_hosts())));

  wait_for(state.empty() ? "the machines are being created" : "the queued resource is " + state);
  const bool queued = state == "CREATING" || state == "ACCEPTED" || state == "WAITING_FOR_RESOURCES";
  const Duration limit = job.where.target.gcp->zone_timeout.value_or(kUsualZoneTimeout);
  if (queued && !next_zone().empty() && loop().now() - in_zone_since_ >= limit)
    return leave_zone(fmt::format("still {} after {}", state, format_duration(limit)));
  if (was_creating || queued || state == "PROVISIONING") return;
  if (const auto lost = lost_hosts(sight); !lost.empty()) end(lost.begin()->second);
}

void Attempt::leave_zone(const std::string& answer) {
  watch_.reset();
  waiting_for_ = answer;
  if (next_zone().empty())
    return end(no_room("No zone had room for the job. Ask for more quota, or add to the target's `fallback_zones`."));
  busy_ = true;
  dispose({}, [this] {
    busy_ = false;
    if (ended_) return release_when_idle();
    const std::string left = std::exchange(progress_.zone, next_zone());
    progress_.answers.push_back(fmt::format("{}: {}", left, std::exchange(waiting_for_, {})));
    in_zone_since_ = loop().now();
    ask();
  });
}

void Attempt::wait_for(std::string what) {
  waiting_for_ = std::move(what);
  std::string why = fmt::format("{}: {}", progress_.zone, waiting_for_);
  if (lapses_ > 0) why += "; asked for again, since only a `queue_timeout` keeps its place for longer";
  for (const std::string& answer : progress_.answers) why += "; before, " + answer;
  observer_->on_waiting(why);
}

void Attempt::run_job() {
  absences_ = 0;
  links_ = links_to(progress_.vms, launch_.job.where.target, keys_folder(cloud_.context.home, launch_.resource));
  job_ = std::make_unique<ssh::Attempt>(cloud_.context, launch_, static_cast<Observer&>(*this), links_);
  lease_ = std::make_unique<Lease>(loop(), launch_.job, links_);
  job_->begin();
  watch_ = cloud_.lookout.watch(watch_for(&Attempt::while_running));
}

void Attempt::while_running(const Sight& sight) {
  if (!sight.listed.ok()) return;
  for (const auto& [host, why] : lost_hosts(sight)) {
    if (!loss_) loss_ = why;
    job_->lose(host, why);
  }
}

std::map<int, Failure> Attempt::lost_hosts(const Sight& sight) {
  Loss loss = loss_of(launch_.job, launch_.resource, sight.holding != nullptr ? *sight.holding : Holding());
  absences_ = loss.by_absence ? absences_ + 1 : 0;
  if (loss.by_absence && absences_ < (job_ ? kAbsencesWhenRunning : kAbsencesWhenNew)) return {};
  return std::move(loss.hosts);
}

void Attempt::on_started(const std::vector<std::string>& machines) {
  lease_->renew();
  observer_->on_started(machines);
}

void Attempt::on_host_failed() {
  cloud_.lookout.hurry();
  observer_->on_host_failed();
}

void Attempt::on_contact(bool in_contact) {
  if (!in_contact) cloud_.lookout.hurry();
  observer_->on_contact(in_contact);
}

void Attempt::on_ended(const Ending& ending) {
  ended_ = true;
  watch_.reset();
  Ending explained = ending;
  explained.warnings = std::exchange(lease_, nullptr)->warnings();
  for (Failure& failure : explained.reported) {
    if (failure.cause != Cause::node_lost) continue;
    if (loss_) {
      failure = *loss_;
    } else if (failure.host && job_->lost_hosts().contains(*failure.host)) {
      failure.hint += " A firewall rule must let this machine reach port 22, and OS Login needs `ssh_key` and `user`.";
    }
  }
  observer_->on_ended(explained);
}

void Attempt::stop(Stop how) {
  if (job_) return job_->stop(how);
  if (!ended_) end(no_room("Google Cloud had no machines for the job within its `queue_timeout`."));
}

void Attempt::interrupt(int host) { job_->interrupt(host); }

void Attempt::end(Failure failure) {
  ended_ = true;
  watch_.reset();
  timer_ = loop().after(Duration(0), [this, failure = std::move(failure)] { observer_->on_ended({{failure}}); });
}

Failure Attempt::no_room(std::string hint) const {
  Failure failure{.cause = Cause::capacity, .hint = std::move(hint)};
  for (const std::string& answer : progress_.answers) failure.evidence.push_back({"", 0, answer});
  failure.evidence.push_back(
      {"", 0, fmt::format("{}: {}", progress_.zone, waiting_for_.empty() ? "no answer yet" : waiting_for_)});
  return failure;
}

void Attempt::release(Released done) {
  released_ = std::move(done);
  job_.reset();
  release_when_idle();
}

void Attempt::release_when_idle() {
  if (busy_ || !released_) return;
  if (loop().now() < unsure_until_) {
    timer_ = loop().after(std::exchange(unsure_until_, {}) - loop().now(), [this] { release_when_idle(); });
    return;
  }
  busy_ = true;
  // Closing a link waits for ssh.
  loop().offload([links = std::make_shared<ssh::Links>(std::exchange(links_, {}))] { links->clear(); }, [] {});
  const Callback forget_keys = [this] {
    loop().offload([this] { remove_tree(keys_folder(cloud_.context.home, launch_.resource)); },
                   [done = released_, left = join(left_behind_, ". ")] { done(left); });
  };
  if (progress_.zone.empty()) return forget_keys();
  std::vector<std::string> known;
  if (!progress_.vms.empty())
    known = wants_tpu(launch_.job) ? std::vector{launch_.resource} : node_names(launch_.job, launch_.resource);
  dispose(known, forget_keys);
}

void Attempt::dispose(const std::vector<std::string>& known, Callback then) {
  const auto done = [this, then = std::move(then)](const std::string& left) {
    if (!left.empty()) left_behind_.push_back(left);
    disposal_.reset();
    then();
  };
  disposal_ = std::make_unique<Disposal>(cloud_, watch_for(nullptr), known, done);
}

void Attempt::store_progress() { observer_->on_handle(dump_json(progress_)); }

Watch Attempt::watch_for(void (Attempt::*on_sight)(const Sight&)) {
  Watch watch{place_of(launch_.job, progress_.zone), launch_.resource, progress_.operation};
  if (on_sight != nullptr) watch.on_sight = [this, on_sight](const Sight& sight) { (this->*on_sight)(sight); };
  return watch;
}

std::string Attempt::next_zone() const {
  const std::vector<std::string> zones = zones_of(*launch_.job.where.target.gcp);
  const size_t next = progress_.answers.size() + 1;
  return next < zones.size() ? zones[next] : "";
}

}  // namespace shakedown::backend::gcp
