#include "service/schedule/scheduler.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "store/serving/served_runs.h"

namespace shakedown::service {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

class CalendarLoop final : public Loop {
 public:
  void run_for(Duration span) {
    const Time end = time + span;
    while (!events.empty() && events.begin()->first <= end) {
      auto event = events.extract(events.begin());
      time = std::max(time, event.key());
      event.mapped()();
    }
    time = end;
  }

  Time now() const override { return time; }
  void run() override {}
  void stop() override {}
  void post(Callback callback) override { events.emplace(time, std::move(callback)); }
  Pending after(Duration delay, Callback callback) override {
    const auto owner = std::make_shared<Callback>(std::move(callback));
    events.emplace(time + delay, [weak = std::weak_ptr(owner)] {
      if (const auto still = weak.lock()) (*still)();
    });
    return owner;
  }
  Pending when_readable(int, Callback) override { return nullptr; }
  Pending on_signal(int, Callback) override { return nullptr; }
  void offload(Callback, Callback) override {}
  void abandon_work() override {}

  Time time = *parse_date("2027-01-15") + 30s;
  std::multimap<Time, Callback> events;
};

class Scheduling : public ::testing::Test {
 protected:
  void use(std::string_view cron) {
    write_file(home_.path() / suite::kSuiteFile, fmt::format("tests: {{t: {{run: x, schedule: '{}'}}}}", cron));
    adopt_plan(store_, suite::load_plan(home_.path(), {}), loop_.now());
  }

  void restart_after(Duration down, Duration catch_up = 10min) {
    scheduler_.reset();
    loop_.events.clear();
    loop_.time += down;
    const auto refresh = [this](Callback done) { loop_.events.emplace(loop_.time + fetch_takes_, std::move(done)); };
    scheduler_.emplace(loop_, store_, catch_up, Scheduler::Hooks{refresh, std::bind_front(&Scheduling::start, this)});
    scheduler_->wake();
  }

  void start(const std::string& schedule, std::optional<store::Firing> firing, const app::OnStarted& done) {
    if (!error_.empty()) return loop_.post([this, done] { done({.error = error_}); });
    RunRecord run{.options = {ScheduledRun{schedule}}, .started = loop_.now()};
    store_.add_run(run);
    add_served_run(store_, run);
    firing->run = run.id;
    save_firing(store_, *firing);
    loop_.post([done, id = run.id] { done({id}); });
    end_after(run_takes_, run.id);
  }

  void end_after(Duration time, RunId run) {
    loop_.events.emplace(loop_.time + time, [this, run] { store_.end_run(run, loop_.now()); });
  }

  // Oldest first.
  std::vector<std::string> firings() {
    std::vector<std::string> all;
    for (const store::Firing& firing : load_firings(store_, Time(), 1000))
      all.insert(all.begin(), fmt::format("{} {}", format_time(firing.due).substr(11, 5), name_of(firing.outcome)));
    return all;
  }

  TempFolder home_;
  store::Store store_{home_.path()};
  CalendarLoop loop_;
  std::optional<Scheduler> scheduler_;
  Duration run_takes_ = 1min;
  Duration fetch_takes_{};
  std::string error_;
};

TEST_F(Scheduling, StartsOnTheMinuteAndNeverOverlaps) {
  use("*/20 * * * *");
  run_takes_ = 30min;
  restart_after(0s);
  loop_.run_for(80min);
  EXPECT_THAT(firings(), ElementsAre("00:20 ran", "00:40 overlap", "01:00 ran", "01:20 overlap"));
  EXPECT_EQ(format_time(store_.load_run(1).started), "2027-01-15T00:20:00Z");
}

TEST_F(Scheduling, MakesUpOnlyTheLatestMissedTimeAndOnlyIfItIsRecent) {
  use("@hourly");
  restart_after(125min);
  loop_.run_for(5min);
  restart_after(65min);
  loop_.run_for(50min);
  EXPECT_THAT(firings(), ElementsAre("01:00 missed", "02:00 ran", "03:00 missed", "04:00 ran"));
}

TEST_F(Scheduling, TellsOfEveryTimeThatGetsNoRun) {
  std::vector<std::string> told;
  use("@hourly");
  run_takes_ = 90min;
  restart_after(150min);
  scheduler_->on_no_run([&](const store::Firing& firing) {
    told.push_back(fmt::format("{} {}", firing.times, name_of(firing.outcome)));
  });
  loop_.run_for(100min);
  error_ = "a secret is not set";
  loop_.run_for(60min);
  EXPECT_THAT(told, ElementsAre("2 missed", "1 overlap", "1 error"));
}

TEST_F(Scheduling, CountsEveryTimeOfALongOutageInFewRows) {
  use("* * * * *");
  restart_after(24h);
  loop_.run_for(1s);
  int64_t times = 0;
  for (const store::Firing& firing : load_firings(store_, Time(), 1000)) times += firing.times;
  EXPECT_EQ(times, 24 * 60);
  EXPECT_EQ(firings().size(), 100);
}

TEST_F(Scheduling, DoesNotRunATimeTwiceAfterARestartOrWhenTheClockIsSetBack) {
  use("@hourly");
  restart_after(0s);
  loop_.run_for(62min);
  restart_after(1s);
  loop_.run_for(1min);
  restart_after(-10min);
  loop_.run_for(20min);
  EXPECT_EQ(store_.list_runs().size(), 1);
}

TEST_F(Scheduling, GoesOnAfterOneStartWithTheClockAhead) {
  use("@hourly");
  restart_after(0s);
  loop_.run_for(62min);
  restart_after(5h);
  loop_.run_for(2min);
  restart_after(-5h);
  loop_.run_for(120min);
  EXPECT_THAT(firings(), ElementsAre("01:00 ran", "02:00 ran", "03:00 ran", "06:00 ran"));
  loop_.run_for(4h);
  EXPECT_EQ(store_.list_runs().size(), 8);
}

TEST_F(Scheduling, NeitherMissesNorRepeatsATimeAfterOneStartWithTheClockBehind) {
  use("@hourly");
  restart_after(0s);
  loop_.run_for(122min);
  restart_after(-24h * 1000);
  loop_.run_for(1min);
  restart_after(24h * 1000);
  loop_.run_for(60min);
  EXPECT_THAT(firings(), ElementsAre("01:00 ran", "02:00 ran", "03:00 ran"));
  EXPECT_EQ(store_.list_runs().size(), 3);
}

TEST_F(Scheduling, GoesOnWhenTheClockIsPutRightWhileItRuns) {
  loop_.time += 24h * 1000;
  use("@hourly");
  restart_after(0s);
  loop_.events.clear();
  loop_.time -= 24h * 1000;
  scheduler_->wake();
  loop_.run_for(65min);
  EXPECT_THAT(firings(), ElementsAre("01:00 ran"));
}

TEST_F(Scheduling, WaitsForARunThatEndedWhileTheServerWasDown) {
  use("@hourly");
  run_takes_ = 30min;
  restart_after(0s);
  loop_.run_for(62min);
  restart_after(60min);
  end_after(5s, 1);
  loop_.run_for(1min);
  restart_after(60min);  // this time it really is still going
  loop_.run_for(1min);
  EXPECT_THAT(firings(), ElementsAre("01:00 ran", "02:00 ran", "03:00 overlap"));
}

TEST_F(Scheduling, ASlowFetchCostsNoRun) {
  use("@hourly");
  fetch_takes_ = 2min;
  restart_after(0s, 0s);
  loop_.run_for(65min);
  EXPECT_THAT(firings(), ElementsAre("01:00 ran"));
}

TEST_F(Scheduling, RecordsARunThatCannotBeMadeAndGoesOn) {
  use("*/20 * * * *");
  error_ = "the secret is not set";
  restart_after(0s);
  loop_.run_for(25min);
  error_.clear();
  loop_.run_for(20min);
  EXPECT_THAT(firings(), ElementsAre("00:20 error", "00:40 ran"));
  EXPECT_EQ(load_firings(store_, Time(), 2).back().detail, "the secret is not set");
}

TEST_F(Scheduling, ANewScheduleOwesNothingAndAnOldOneKeepsItsDebt) {
  use("@hourly");
  loop_.time += 90min;
  use("@hourly");
  restart_after(0s);
  loop_.run_for(1s);
  use("15 * * * *");
  loop_.run_for(50min);
  EXPECT_THAT(firings(), ElementsAre("01:00 missed", "02:15 ran"));
}

}  // namespace
}  // namespace shakedown::service
