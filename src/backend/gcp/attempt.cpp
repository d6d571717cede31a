#include "backend/gcp/attempt.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "backend/failures.h"
#include "backend/gcp/keys.h"
#include "backend/ownership.h"
#include "backend/roles.h"
#include "base/text.h"

namespace shakedown::backend::gcp {

SHAKEDOWN_JSON(Vm, name, internal, external)
SHAKEDOWN_JSON(Progress, zone, asked_ms, answers, operation, vms)

std::vector<Launch> launches_to_rent(const Launch& launch) {
  std::vector<Launch> rented = role_launches(launch);
  if (launch.job.roles.empty()) return rented;
  const bool any_has_none = std::ranges::any_of(launch.job.roles, [](const Role& role) { return !role.hardware; });
  for (Launch& role : rented) {
    role.resource += fmt::format("r{}", role.cast.role);
    // The target's machine type is then for the roles with no accelerator.
    Placement& where = role.job.where;
    if (any_has_none && where.hardware && !where.hardware->machine_type.empty()) where.target.gcp->machine_type.clear();
  }
  return rented;
}

Attempt::Attempt(const Cloud& cloud, const Launch& launch) : cloud_(cloud), launch_(launch) {
  const std::vector<Launch> rented = launches_to_rent(launch);
  if (!launch.handle.empty()) {
    const Json handle = parse_json(launch.handle, "the attempt's stored handle");
    progress_ = handle.is_array() ? handle.get<std::vector<Progress>>() : std::vector{handle.get<Progress>()};
  }
  progress_.resize(rented.size());
  for (const Launch& each : rented)
    rentals_.emplace_back(cloud_, each.job, each.resource, keys(), progress_[each.cast.role], events_for(each));
}

Rental::Events Attempt::events_for(const Launch& rented) {
  const std::string whose = rented.cast.roles.empty() ? "" : "role " + rented.cast.roles[rented.cast.role].name + ", ";
  return {.changed =
              [this] { observer_->on_handle(dump_json(progress_.size() == 1 ? Json(progress_[0]) : Json(progress_))); },
          .waits = [this, whose](const std::string& why) { observer_->on_waiting(whose + why); },
          .is_up = [this] { run_once_all_are_up(); },
          .failed =
              [this, first = rented.cast.first_host](Failure failure) {
                if (failure.host) *failure.host += first;
                end(std::move(failure));
              },
          .lost =
              [this, first = rented.cast.first_host](int host, Failure why) {
                if (why.host) *why.host += first;
                on_lost(first + host, std::move(why));
              }};
}

fs::path Attempt::keys() const { return keys_folder(cloud_.context.home, launch_.resource); }

void Attempt::begin(Observer& observer) {
  observer_ = &observer;
  if (std::ranges::none_of(progress_, [](const Progress& each) { return each.vms.empty(); })) {
    for (Rental& rental : rentals_) rental.begin("", "");
    return;
  }
  making_keys_ = true;
  const auto made = std::make_shared<Order>();
  const auto prepare = [this, made, expiry = expiry_of(launch_.job, loop().now())] {
    made->public_key = make_keys(keys(), *launch_.job.where.target.gcp, expiry);
    made->owner = owner_id(cloud_.context.home);
  };
  offload_guarded(loop(), prepare, [this, made](const std::string& error) {
    making_keys_ = false;
    if (ended_) return release_when_idle();
    if (!error.empty()) return end(failure_here(Cause::storage, "No ssh key could be made.", error));
    for (Rental& rental : rentals_) rental.begin(made->owner, made->public_key);
  });
}

void Attempt::run_once_all_are_up() {
  ssh::Links links;
  for (const Rental& rental : rentals_) {
    if (rental.links().empty()) return;
    std::ranges::copy(rental.links(), std::back_inserter(links));
  }
  job_ = std::make_unique<ssh::Attempt>(cloud_.context, launch_, static_cast<Observer&>(*this), std::move(links));
  job_->begin();
}

void Attempt::on_lost(int host, Failure why) {
  if (!job_) return end(std::move(why));
  if (!loss_) loss_ = why;
  job_->lose(host, why);
}

void Attempt::on_started(const std::vector<std::string>& machines) {
  for (Rental& rental : rentals_) rental.renew();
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
  Ending explained = ending;
  for (Rental& rental : rentals_) std::ranges::move(rental.give_up(), std::back_inserter(explained.warnings));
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
  if (ended_) return;
  const Rental& waiting =
      *std::ranges::min_element(rentals_, {}, [](const Rental& each) { return each.links().size(); });
  end(waiting.no_room("Google Cloud had no machines for the job within its `queue_timeout`."));
}

void Attempt::end(Failure failure) {
  if (std::exchange(ended_, true)) return;
  for (Rental& rental : rentals_) rental.give_up();
  timer_ = loop().after(Duration(0), [this, failure = std::move(failure)] { observer_->on_ended({{failure}}); });
}

void Attempt::release(Released done) {
  released_ = std::move(done);
  job_.reset();
  release_when_idle();
}

void Attempt::release_when_idle() {
  if (making_keys_ || !released_) return;
  const auto answers = std::make_shared<std::vector<std::string>>();
  for (Rental& rental : rentals_) {
    rental.release([this, answers](const std::string& left) {
      answers->push_back(left);
      if (answers->size() < rentals_.size()) return;
      std::erase(*answers, "");
      loop().offload([this] { remove_tree(keys()); }, [done = released_, answers] { done(join(*answers, ". ")); });
    });
  }
}

}  // namespace shakedown::backend::gcp
