#include "service/schedule/scheduler.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/text.h"
#include "service/log.h"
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

// The earliest one stands for all that are left out.
std::deque<Firing> times_due(const ScheduleRecord& record, Time now) {
  const auto schedule = suite::Schedule::named(record.name);
  std::deque<Firing> due;
  for (Time time = schedule.next_after(record.settled); time <= now; time = schedule.next_after(time)) {
    due.push_back({.schedule = record.name, .due = time, .outcome = Firing::Kind::missed});
    if (due.size() <= kMostFiringsAtOnce) continue;
    due[1].times += due[0].times;
    due.pop_front();
  }
  return due;
}

}  // namespace

Scheduler::Scheduler(Loop& loop, store::Database& database, Duration catch_up, Hooks hooks)
    : loop_(loop), database_(database), catch_up_(catch_up), hooks_(std::move(hooks)), began_(loop.now()) {}

void Scheduler::wake() {
  timer_ = loop_.after(kLongestSleep, [this] { wake(); });  // in case what follows throws
  if (refreshing_) return;
  const Time now = loop_.now();
  const bool any_due = std::ranges::any_of(load_schedules(database_), [&](const ScheduleRecord& record) {
    return !starting_.contains(record.name) && suite::Schedule::named(record.name).next_after(record.settled) <= now;
  });
  if (!any_due) return sleep();
  refreshing_ = true;
  hooks_.refresh([this, now] {
    refreshing_ = false;
    for (const ScheduleRecord& record : load_schedules(database_)) {
      if (!starting_.contains(record.name)) settle(record, now);
    }
    sleep();
  });
}

void Scheduler::sleep() {
  const Time now = loop_.now();
  Duration pause = kLongestSleep;
  for (const ScheduleRecord& record : load_schedules(database_)) {
    if (starting_.contains(record.name)) continue;
    const Time next = suite::Schedule::named(record.name).next_after(record.settled);
    if (next != record.next) database_.execute("UPDATE schedules SET next = ? WHERE name = ?", next, record.name);
    pause = std::min<Duration>(pause, next > now ? next - now : seconds(2));
  }
  timer_ = loop_.after(pause, [this] { wake(); });
}

// Lateness counts from `noticed`, so that a slow fetch does not cost a run.
void Scheduler::settle(const ScheduleRecord& schedule, Time noticed) {
  std::deque<Firing> missed = times_due(schedule, loop_.now());
  std::optional<Firing> latest;
  if (!missed.empty() && noticed - missed.back().due <= std::max(catch_up_, kStillOnTime)) {
    latest = std::move(missed.back());
    missed.pop_back();
  }
  if (!missed.empty()) {
    database_.transaction([&] {
      for (Firing& firing : missed) {
        firing.detail = "the server was not running";
        save_firing(database_, firing);
      }
      Firing outage = missed.back();
      outage.times = static_cast<int64_t>(missed.size()) - 1 + missed.front().times;
      no_run_listener_(outage);
    });
    log_line(fmt::format("schedule {}: missed {}, the last at {}", schedule.name,
                         count_of(missed.size() - 1 + missed.front().times, "run"), format_time(missed.back().due)));
  }
  if (!latest) return;
  if (const auto going = unfinished_run_of(schedule.name)) {
    if (loop_.now() - began_ < kTimeToReattach && latest->due < began_) return;
    return record_without_run(
        {schedule.name, latest->due, Firing::Kind::overlap, going, 1, fmt::format("run {} was still going", *going)});
  }
  latest->outcome = Firing::Kind::ran;
  if (noticed - latest->due > kStillOnTime) latest->detail = format_duration(noticed - latest->due) + " late";
  start(schedule.name, latest, [this, firing = *latest](const Started& started) {
    if (!started.run) record_without_run({firing.schedule, firing.due, Firing::Kind::error, {}, 1, started.error});
  });
}

void Scheduler::run_now(const std::string& schedule, const Runs::OnStarted& done) {
  hooks_.refresh([this, schedule, done] {
    const auto going = unfinished_run_of(schedule);
    if (!going && !starting_.contains(schedule)) return start(schedule, std::nullopt, done);
    done({.error = going ? fmt::format("run {} of this schedule is still going", *going) : "this schedule is starting",
          .bad_input = true});
  });
}

void Scheduler::start(const std::string& schedule, const std::optional<Firing>& firing, const Runs::OnStarted& done) {
  hooks_.start(schedule, firing, [this, schedule, done](const Started& started) {
    starting_.erase(schedule);
    done(started);
    wake();
  });
  starting_.insert(schedule);
}

void Scheduler::record_without_run(const Firing& firing) {
  database_.transaction([&] {
    save_firing(database_, firing);
    no_run_listener_(firing);
  });
  log_line(fmt::format("schedule {}: no run at {}: {}", firing.schedule, format_time(firing.due), firing.detail));
}

std::optional<RunId> Scheduler::unfinished_run_of(const std::string& schedule) {
  auto row = database_.query(
      "SELECT run FROM served_runs JOIN runs ON id = run WHERE NOT announced AND ended IS NULL "
      "AND origin = 'schedule' AND json_extract(options, '$.schedule') = ?",
      schedule);
  return row.next() ? std::optional(row.integer(0)) : std::nullopt;
}

}  // namespace shakedown::service
