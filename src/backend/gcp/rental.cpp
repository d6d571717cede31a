#include "backend/gcp/rental.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/failures.h"
#include "backend/gcp/keys.h"
#include "base/text.h"
#include "base/url.h"

namespace shakedown::backend::gcp {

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

Rental::Rental(const Cloud& cloud, JobSpec job, std::string resource, fs::path keys, Progress& progress, Events events)
    : cloud_(cloud),
      job_(std::move(job)),
      resource_(std::move(resource)),
      keys_(std::move(keys)),
      progress_(progress),
      events_(std::move(events)) {}

void Rental::begin(const std::string& owner, const std::string& public_key) {
  if (!progress_.vms.empty()) return hold();
  order_ = {resource_, "", owner, {}, public_key};
  in_zone_since_ = loop().now();
  if (progress_.zone.empty()) {
    progress_.zone = job_.where.target.gcp->zone;
    return ask();
  }
  if (progress_.operation.empty()) return has_lapsed() ? ask_again() : create();
  watch_ = cloud_.lookout.watch(watch_for(&Rental::while_waiting));
}

void Rental::ask() {
  progress_.asked_ms = loop().now().time_since_epoch().count();
  progress_.operation.clear();
  failures_ = absences_ = 0;
  create();
}

// Google's clock is not this machine's.
bool Rental::has_lapsed() const {
  const Duration validity = validity_of(job_);
  const auto leeway = std::clamp<Duration>(validity / 10, std::chrono::seconds(1), std::chrono::minutes(1));
  return loop().now() + leeway >= Time(Duration(progress_.asked_ms)) + validity;
}

void Rental::ask_again() {
  watch_.reset();
  ++lapses_;
  busy_ = true;
  dispose({}, [this] {
    busy_ = false;
    ended_ ? release_when_idle() : ask();
  });
}

void Rental::create() {
  events_.changed();
  order_.asked = Time(Duration(progress_.asked_ms));
  order_.zone = progress_.zone;
  busy_ = true;
  offload_result(
      loop(), [this] { return cloud_.api.call(create_request(job_, order_)); },
      [this](const Answer& answer) { on_created(answer); });
}

void Rental::on_created(const Answer& answer) {
  busy_ = false;
  if (const std::string name = text_at(answer.body, "/name"); !name.empty()) {
    const std::string id = url_encoded(name.substr(name.rfind('/') + 1));
    progress_.operation = place_of(job_, progress_.zone).path("operations/" + id);
  }
  unsure_until_ = answer.outcome == CallResult::passing ? loop().now() + kLateCreation : Time();
  if (ended_) return release_when_idle();
  if (answer.outcome == CallResult::passing) {
    wait_for(answer.message);
    timer_ = loop().after(growing_pause(++failures_), [this] { has_lapsed() ? ask_again() : create(); });
  } else if (answer.outcome == CallResult::no_room) {
    leave_zone(answer.message);
  } else if (answer.ok() || answer.outcome == CallResult::exists) {
    events_.changed();
    watch_ = cloud_.lookout.watch(watch_for(&Rental::while_waiting));
  } else {
    end(refusal(progress_.zone, answer.message));
  }
}

void Rental::while_waiting(const Sight& sight) {
  if (!sight.listed.ok()) {
    wait_for(sight.listed.message);
    if (sight.listed.outcome != CallResult::passing) end(refusal(progress_.zone, sight.listed.message));
    return;
  }
  const bool was_creating = !progress_.operation.empty();
  if (sight.operation) progress_.operation = watch_->operation = "";
  const std::string state = sight.holding != nullptr ? sight.holding->state : "";
  if (state == "FAILED" && has_lapsed()) return ask_again();
  const Answer& ending = state == "FAILED" ? sight.holding->error : sight.operation.value_or(Answer());
  if (another_zone_may_do(ending)) return leave_zone(ending.message.empty() ? "it failed" : ending.message);
  if (!ending.ok() && ending.outcome != CallResult::exists) return end(refusal(progress_.zone, ending.message));

  std::vector<Vm> vms = sight.holding != nullptr ? ready_vms(job_, resource_, *sight.holding) : std::vector<Vm>();
  if (std::ssize(vms) == job_.where.total_hosts()) {
    progress_.vms = std::move(vms);
    progress_.operation.clear();
    events_.changed();
    return hold();
  }
  if (!vms.empty())
    return end(
        refusal(progress_.zone, fmt::format("it made {} VMs for {} hosts", vms.size(), job_.where.total_hosts())));

  wait_for(state.empty() ? "the machines are being created" : "the queued resource is " + state);
  const bool queued = state == "CREATING" || state == "ACCEPTED" || state == "WAITING_FOR_RESOURCES";
  const Duration limit = job_.where.target.gcp->zone_timeout.value_or(kUsualZoneTimeout);
  if (queued && !next_zone().empty() && loop().now() - in_zone_since_ >= limit)
    return leave_zone(fmt::format("still {} after {}", state, format_duration(limit)));
  if (was_creating || queued || state == "PROVISIONING") return;
  if (const auto lost = lost_hosts(sight); !lost.empty()) end(lost.begin()->second);
}

void Rental::leave_zone(const std::string& answer) {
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

void Rental::wait_for(std::string what) {
  waiting_for_ = std::move(what);
  std::string why = fmt::format("{}: {}", progress_.zone, waiting_for_);
  if (lapses_ > 0) why += "; asked for again, since only a `queue_timeout` keeps its place for longer";
  for (const std::string& answer : progress_.answers) why += "; before, " + answer;
  events_.waits(why);
}

void Rental::hold() {
  absences_ = 0;
  links_ = links_to(progress_.vms, job_.where.target, keys_);
  lease_ = std::make_unique<Lease>(loop(), job_, links_);
  watch_ = cloud_.lookout.watch(watch_for(&Rental::while_held));
  events_.is_up();
}

void Rental::while_held(const Sight& sight) {
  if (!sight.listed.ok()) return;
  for (const auto& [host, why] : lost_hosts(sight)) events_.lost(host, why);
}

std::map<int, Failure> Rental::lost_hosts(const Sight& sight) {
  Loss loss = loss_of(job_, resource_, sight.holding != nullptr ? *sight.holding : Holding());
  absences_ = loss.by_absence ? absences_ + 1 : 0;
  if (loss.by_absence && absences_ < (lease_ ? kAbsencesWhenRunning : kAbsencesWhenNew)) return {};
  return std::move(loss.hosts);
}

void Rental::end(Failure failure) {
  give_up();
  events_.failed(std::move(failure));
}

std::vector<std::string> Rental::give_up() {
  ended_ = true;
  watch_.reset();
  timer_.reset();
  return lease_ ? std::exchange(lease_, nullptr)->warnings() : std::vector<std::string>();
}

Failure Rental::no_room(std::string hint) const {
  Failure failure{.cause = Cause::capacity, .hint = std::move(hint)};
  for (const std::string& answer : progress_.answers) failure.evidence.push_back({"", 0, answer});
  failure.evidence.push_back(
      {"", 0, fmt::format("{}: {}", progress_.zone, waiting_for_.empty() ? "no answer yet" : waiting_for_)});
  return failure;
}

void Rental::release(Released done) {
  released_ = std::move(done);
  release_when_idle();
}

void Rental::release_when_idle() {
  if (busy_ || !released_) return;
  if (loop().now() < unsure_until_) {
    timer_ = loop().after(std::exchange(unsure_until_, {}) - loop().now(), [this] { release_when_idle(); });
    return;
  }
  busy_ = true;
  // Closing a link waits for ssh.
  loop().offload([links = std::make_shared<ssh::Links>(std::exchange(links_, {}))] { links->clear(); }, [] {});
  const Callback report = [this] { released_(join(left_behind_, ". ")); };
  if (progress_.zone.empty()) return report();
  std::vector<std::string> known;
  if (!progress_.vms.empty()) known = wants_tpu(job_) ? std::vector{resource_} : node_names(job_, resource_);
  dispose(known, report);
}

void Rental::dispose(const std::vector<std::string>& known, Callback then) {
  const auto done = [this, then = std::move(then)](const std::string& left) {
    if (!left.empty()) left_behind_.push_back(left);
    disposal_.reset();
    then();
  };
  disposal_ = std::make_unique<Disposal>(cloud_, watch_for(nullptr), known, done);
}

Watch Rental::watch_for(void (Rental::*on_sight)(const Sight&)) {
  Watch watch{place_of(job_, progress_.zone), resource_, progress_.operation};
  if (on_sight != nullptr) watch.on_sight = [this, on_sight](const Sight& sight) { (this->*on_sight)(sight); };
  return watch;
}

std::string Rental::next_zone() const {
  const std::vector<std::string> zones = zones_of(*job_.where.target.gcp);
  const size_t next = progress_.answers.size() + 1;
  return next < zones.size() ? zones[next] : "";
}

}  // namespace shakedown::backend::gcp
