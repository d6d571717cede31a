// Gives each time at which a stored schedule is due exactly one firing: a run, or the reason why there is none.
#pragma once

#include <set>

#include "app/served.h"
#include "store/serving/schedules.h"

namespace shakedown::service {

// Replaces the stored jobs and schedules with the plan's. A schedule that is new counts from `now`.
void adopt_plan(store::Store& store, const suite::Plan& plan, Time now);

class Scheduler {
 public:
  struct Hooks {
    // Brings the stored schedules up to date, and then calls back.
    std::function<void(Callback)> refresh;
    // Starts the schedule's run, and calls back later. The firing, if any, must be stored with the run.
    std::function<void(const std::string& schedule, std::optional<store::Firing>, app::OnStarted)> start;
  };

  // A time that passed while the server was down still runs if it is the latest, and at most `catch_up` ago.
  Scheduler(Loop& loop, store::Store& store, Duration catch_up, Hooks hooks);

  // Call it at the start, and when the stored schedules change.
  void wake();
  // Outside its times. Calls back with an error if its last run is still going.
  void run_now(const std::string& schedule, const app::OnStarted& done);
  // Told of times that got no run, in the transaction that stores them. One firing stands for all that an outage
  // missed.
  void on_no_run(std::function<void(const store::Firing&)> listener) { no_run_listener_ = std::move(listener); }

 private:
  void settle(const store::ScheduleRecord& schedule, Time noticed);
  void sleep();
  void start(const std::string& schedule, const std::optional<store::Firing>& firing, const app::OnStarted& done);
  void record_without_run(const store::Firing& firing);

  Loop& loop_;
  store::Store& store_;
  Duration catch_up_;
  Hooks hooks_;
  std::function<void(const store::Firing&)> no_run_listener_ = [](const store::Firing&) {};
  Time began_;
  bool refreshing_ = false;
  std::set<std::string> starting_;
  Pending timer_;
};

}  // namespace shakedown::service
