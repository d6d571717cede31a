#include "service/schedule/scheduler.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/log.h"
#include "base/text.h"
#include "model/names.h"
#include "store/serving/served_runs.h"
#include "suite/schedule.h"

namespace shakedown::service {
namespace {

using std::chrono::minutes;
using std::chrono::seconds;

// Timers stand still while the machine sleeps, and do not follow the clock when it is set.
constexpr Duration kLongestSleep = seconds(20);
constexpr Duration kStillOnTime = minutes(1);
// After a restart, a run whose jobs ended meanwhile needs a moment to be judged.
constexpr Duration kTimeToReattach = seconds(30);
constexpr size_t kMostFiringsAtOnce = 100;
// A clock that is set back by less is waited for, so that no time runs twice.
constexpr Duration kLongestWaitForTheClock = minutes(60);

// What was settled by a wrong clock must not stand. There is no telling which clock was the wrong one, so the firings
// that really happened are kept, and whichever clock comes next goes on from the last of them before its own time.
void follow_the_clock(store::Store& store, Time now) {
  for (const store::ScheduleRecord& record : load_schedules(store)) {
    const auto met = last_time_met(store, record.name, now - kStillOnTime);
    if (record.settled > now + kLongestWaitForTheClock) {
      log_line(fmt::format("warning: schedule {} had got to {}, and the clock says {}; it goes by the clock",
                           record.name, format_time(record.settled), format_time(now)));
      settle_again(store, record.name, met.value_or(now));
    } else if (met && *met > record.settled) {
      settle_again(store, record.name, *met);
    }
  }
}

// The earliest one stands for all that are left out.
std::deque<store::Firing> times_due(const store::ScheduleRecord& record, Time now) {
  const auto schedule = suite::Schedule::named(record.name);
  std::deque<store::Firing> due;
  for (Time time = schedule.next_after(record.settled); time <= now; time = schedule.next_after(time)) {
    due.push_back({.schedule = record.name, .due = time, .outcome = store::Firing::Kind::missed});
    if (due.size() <= kMostFiringsAtOnce) continue;
    due[1].times += due[0].times;
    due.pop_front();
  }
  return due;
}

}  // namespace

void adopt_plan(store::Store& store, const suite::Plan& plan, Time now) {
  std::vector<std::string> series;
  std::vector<store::ScheduleRecord> schedules;
  for (const auto& job : plan.jobs()) {
    series.push_back(canonical_name(job.name));
    for (const std::string& name : job.schedules) {
      auto schedule = std::ranges::find(schedules, name, &store::ScheduleRecord::name);
      if (schedule == schedules.end()) schedule = schedules.insert(schedule, {.name = name});
      if (std::ranges::count(schedule->tests, job.test) == 0) schedule->tests.push_back(job.test);
      schedule->jobs.push_back(job.name);
    }
  }
  follow_the_clock(store, now);
  const std::vector<store::ScheduleRecord> before = load_schedules(store);
  for (store::ScheduleRecord& schedule : schedules) {
    const auto old = std::ranges::find(before, schedule.name, &store::ScheduleRecord::name);
    schedule.settled = old == before.end() ? now : old->settled;
    schedule.next = suite::Schedule::named(schedule.name).next_after(schedule.settled);
  }
  save_served_jobs(store, series, schedules);
}

Scheduler::Scheduler(Loop& loop, store::Store& store, Duration catch_up, Hooks hooks)
    : loop_(loop), store_(store), catch_up_(catch_up), hooks_(std::move(hooks)), began_(loop.now()) {}

void Scheduler::wake() {
  timer_ = loop_.after(kLongestSleep, [this] { wake(); });  // in case what follows throws
  if (refreshing_) return;
  const Time now = loop_.now();
  follow_the_clock(store_, now);
  const bool any_due = std::ranges::any_of(load_schedules(store_), [&](const store::ScheduleRecord& record) {
    return !starting_.contains(record.name) && suite::Schedule::named(record.name).next_after(record.settled) <= now;
  });
  if (!any_due) return sleep();
  refreshing_ = true;
  hooks_.refresh([this, now] {
    refreshing_ = false;
    for (const store::ScheduleRecord& record : load_schedules(store_)) {
      if (!starting_.contains(record.name)) settle(record, now);
    }
    sleep();
  });
}

void Scheduler::sleep() {
  const Time now = loop_.now();
  Duration pause = kLongestSleep;
  for (const store::ScheduleRecord& record : load_schedules(store_)) {
    if (starting_.contains(record.name)) continue;
    const Time next = suite::Schedule::named(record.name).next_after(record.settled);
    if (next != record.next) save_next_time(store_, record.name, next);
    pause = std::min<Duration>(pause, next > now ? next - now : seconds(2));
  }
  timer_ = loop_.after(pause, [this] { wake(); });
}

// Lateness counts from `noticed`, so that a slow fetch does not cost a run.
void Scheduler::settle(const store::ScheduleRecord& schedule, Time noticed) {
  std::deque<store::Firing> missed = times_due(schedule, loop_.now());
  std::optional<store::Firing> latest;
  if (!missed.empty() && noticed - missed.back().due <= std::max(catch_up_, kStillOnTime)) {
    latest = std::move(missed.back());
    missed.pop_back();
  }
  if (!missed.empty()) {
    store_.transaction([&] {
      for (store::Firing& firing : missed) {
        firing.detail = "the server was not running";
        save_firing(store_, firing);
      }
      store::Firing outage = missed.back();
      outage.times = static_cast<int64_t>(missed.size()) - 1 + missed.front().times;
      no_run_listener_(outage);
    });
    log_line(fmt::format("schedule {}: missed {}, the last at {}", schedule.name,
                         count_of(missed.size() - 1 + missed.front().times, "run"), format_time(missed.back().due)));
  }
  if (!latest) return;
  if (const auto going = unfinished_run_of(store_, schedule.name)) {
    if (loop_.now() - began_ < kTimeToReattach && latest->due < began_) return;
    return record_without_run({schedule.name, latest->due, store::Firing::Kind::overlap, going, 1,
                               fmt::format("run {} was still going", *going)});
  }
  latest->outcome = store::Firing::Kind::ran;
  if (noticed - latest->due > kStillOnTime) latest->detail = format_duration(noticed - latest->due) + " late";
  start(schedule.name, latest, [this, firing = *latest](const app::Started& started) {
    if (!started.run)
      record_without_run({firing.schedule, firing.due, store::Firing::Kind::error, {}, 1, started.error});
  });
}

void Scheduler::run_now(const std::string& schedule, const app::OnStarted& done) {
  hooks_.refresh([this, schedule, done] {
    const auto going = unfinished_run_of(store_, schedule);
    if (!going && !starting_.contains(schedule)) return start(schedule, std::nullopt, done);
    done({.error = going ? fmt::format("run {} of this schedule is still going", *going) : "this schedule is starting",
          .bad_input = true});
  });
}

void Scheduler::start(const std::string& schedule, const std::optional<store::Firing>& firing,
                      const app::OnStarted& done) {
  hooks_.start(schedule, firing, [this, schedule, done](const app::Started& started) {
    starting_.erase(schedule);
    done(started);
    wake();
  });
  starting_.insert(schedule);
}

void Scheduler::record_without_run(const store::Firing& firing) {
  store_.transaction([&] {
    save_firing(store_, firing);
    no_run_listener_(firing);
  });
  log_line(fmt::format("schedule {}: no run at {}: {}", firing.schedule, format_time(firing.due), firing.detail));
}

}  // namespace shakedown::service
