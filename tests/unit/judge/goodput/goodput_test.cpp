#include "judge/goodput/goodput.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/text.h"
#include "evidence/metrics/collector.h"

namespace shakedown::judge {
namespace {

using enum TimeUse;

// Writes a log, and keeps its clock.
struct StampedLog {
  double now = 0;
  std::string text;

  StampedLog& say(double seconds, const std::string& line) {
    now += seconds;
    const auto whole = static_cast<int>(now);
    text += fmt::format("2026-03-{:02} {:02}:{:02}:{:06.3f} {}\n", 1 + whole / 86400, whole / 3600 % 24,
                        whole / 60 % 60, whole % 60 + (now - whole), line);
    return *this;
  }
  StampedLog& steps(int first, int last, double seconds = 2, int interval = 1, double loss = 2.5) {
    for (int step = first; step <= last; step += interval)
      say(seconds * interval, fmt::format("completed step: {}, seconds: {}, loss: {}", step, seconds, loss));
    return *this;
  }
  StampedLog& save(int step, double seconds) {
    return say(seconds,
               fmt::format("{{'step': {}, 'event_type': 'save', 'checkpoint_manager_blocking_duration_secs': {}}}",
                           step, seconds));
  }
  StampedLog& restore(int step, double seconds) {
    return say(seconds, fmt::format("{{'step': {}, 'event_type': 'restore', 'checkpoint_manager_duration_secs': {}}}",
                                    step, seconds));
  }
};

StampedLog log_from(double start) { return StampedLog{start}.say(0, "starting"); }

Measurements accounted(const std::vector<StampedLog>& logs, std::optional<int64_t> steps = std::nullopt) {
  evidence::MetricCollector collector({});
  for (int host = 0; host < std::ssize(logs); ++host)
    collector.feed(host, fmt::format("{}.log", host), logs[host].text);
  Measurements measured = collector.finish();
  add_goodput({{*measured.timeline}}, steps, {}, measured);
  return measured;
}

std::string spans_in_words(const Measurements& measured) {
  std::string text = measured.goodput.problem;
  for (const auto& [use, seconds] : measured.goodput.spans)
    text += fmt::format("{}{} {:g}", text.empty() ? "" : ", ", name_of(use), std::round(seconds * 100) / 100);
  return text;
}

double derived_value(const Measurements& measured, const std::string& name) {
  const auto found = std::ranges::find(measured.metrics, name, &Metric::name);
  return found == measured.metrics.end() ? -1 : found->value;
}

TEST(Goodput, EachPartOfTwoAttempts) {
  StampedLog first = log_from(0).say(10, "ready").steps(0, 0, 32).steps(1, 9).save(9, 3).steps(10, 14).say(1, "killed");
  StampedLog second = log_from(first.now + 20).say(8, "ready").restore(9, 4).steps(10, 19).say(5, "done");
  for (const auto& logs : {std::vector{first, second}, std::vector{second, first, first, second}}) {
    const Measurements measured = accounted(logs);
    EXPECT_EQ(spans_in_words(measured),
              "start_up 10, compiling 30, progress 20, saving 3, lost_steps 10, other 1, queueing 20, start_up 8, "
              "restoring 4, progress 20, other 5");
    EXPECT_NEAR(derived_value(measured, "goodput"), 40.0 / 131, 1e-5);
    EXPECT_EQ(derived_value(measured, "time_to_recover"), 35);
    EXPECT_EQ(derived_value(measured, "checkpoint_save_time"), 3);
    EXPECT_EQ(derived_value(measured, "checkpoint_restore_time"), 4);
    EXPECT_EQ(measured.goodput.lost_steps, 5);
  }
}

TEST(Goodput, AHangIsNoProgress) {
  EXPECT_EQ(spans_in_words(accounted({log_from(0).steps(0, 9).say(500, "waiting").steps(10, 19).say(900, "timeout")})),
            "progress 20, other 500, progress 20, other 900");
}

TEST(Goodput, ARestartMayLoseNothingOrAllThatEarlierOnesKept) {
  const auto none = accounted({log_from(0).steps(0, 9).say(7, "again").restore(9, 1).steps(10, 19)});
  EXPECT_EQ(spans_in_words(none), "progress 20, start_up 7, restoring 1, progress 20");
  EXPECT_EQ(derived_value(none, "time_to_recover"), 10);
  const auto all = accounted({log_from(0).steps(0, 9).restore(7, 1).steps(8, 12).restore(3, 1).steps(4, 19)});
  EXPECT_EQ(spans_in_words(all), "progress 8, lost_steps 12, restoring 1, lost_steps 10, restoring 1, progress 32");
}

TEST(Goodput, StartingOverLosesAllUnlessItIsAnotherTraining) {
  EXPECT_EQ(spans_in_words(accounted({log_from(0).steps(0, 9).steps(0, 19)})), "lost_steps 20, progress 40");
  EXPECT_EQ(spans_in_words(accounted({log_from(0).steps(0, 9).steps(0, 9)})), "progress 40");
  EXPECT_EQ(spans_in_words(accounted({log_from(0).steps(0, 9).steps(0, 9)}, 20)), "lost_steps 20, progress 20");
  EXPECT_EQ(spans_in_words(accounted({log_from(0).steps(0, 9).steps(0, 19, 2, 1, 7)})), "progress 60");
}

TEST(Goodput, ALongGapBeforeARestartIsNotStartUp) {
  EXPECT_EQ(spans_in_words(accounted({log_from(0).say(10, "a").steps(0, 9).say(900, "b").restore(9, 0).steps(10, 19)})),
            "start_up 10, progress 20, other 890, start_up 10, progress 20");
}

TEST(Goodput, AnotherTrainingIsToldFromTheFirstLossBeforeAnyRestart) {
  const auto measured = accounted({log_from(0).steps(0, 9).restore(7, 0).steps(8, 12).steps(0, 19, 2, 1, 7)});
  EXPECT_EQ(spans_in_words(measured), "progress 16, lost_steps 4, progress 50");
}

TEST(Goodput, AFirstStampWithoutAYearIsOfTheStepsYear) {
  StampedLog log = StampedLog{30, "W0301 00:00:00.0 1 run.py:1] a\n"}.steps(0, 9);
  log.text = replace_all(log.text, "2026-", "2019-");
  EXPECT_EQ(spans_in_words(accounted({log})), "start_up 30, progress 20");
}

TEST(Goodput, ALineMayStandForSeveralSteps) {
  const auto measured = accounted(
      {log_from(0).steps(9, 59, 2, 10).say(6, "again").restore(44, 1).steps(49, 49, 10).steps(59, 99, 2, 10)});
  EXPECT_EQ(measured.goodput.lost_steps, 15);
  EXPECT_NEAR(measured.goodput.of(lost_steps), 30, 1e-3);
  EXPECT_NEAR(measured.goodput.of(progress), 200, 1e-3);
}

TEST(Goodput, NeitherARotatedLogNorALaggardNorAnEvaluationsRestoreIsARestart) {
  StampedLog laggard = log_from(0).steps(0, 5);
  for (int step = 6; step < 20; ++step) laggard.steps(step, step).steps(step - 1, step - 1, 0);
  laggard.steps(20, 20);
  for (const auto& logs : {std::vector{log_from(0).steps(0, 9), StampedLog{20}.steps(10, 20)}, std::vector{laggard},
                           std::vector{log_from(0).steps(0, 9).restore(3, 0).steps(10, 20)}}) {
    const Measurements measured = accounted(logs);
    EXPECT_EQ(spans_in_words(measured), "progress 42");
    EXPECT_EQ(measured.goodput.restarts, 0);
  }
}

TEST(Goodput, TheSlowestHostsSaveCountsOnce) {
  const auto measured = accounted({log_from(0).steps(0, 9).save(9, 1).say(4, "waiting").steps(10, 19),
                                   log_from(0).steps(0, 9).save(9, 5).steps(10, 19)});
  EXPECT_EQ(spans_in_words(measured), "progress 20, saving 5, progress 20");
  EXPECT_EQ(derived_value(measured, "checkpoint_save_time"), 5);
}

TEST(Goodput, ASaveWhoseLinesHaveNoTimeFollowsItsStep) {
  StampedLog log = log_from(0).steps(0, 9);
  log.text += "saving checkpoint at iteration 9 to /c\n  save-checkpoint ....: (6000.0, 7000.0)\n";
  log.now += 7;
  EXPECT_EQ(spans_in_words(accounted({log.steps(10, 19)})), "progress 20, saving 7, progress 20");
}

TEST(Goodput, WithoutASoundClockThereIsNoFigure) {
  StampedLog bare{.text = "completed step: 0, seconds: 2, loss: 2\ncompleted step: 1, seconds: 2, loss: 2\n"};
  const auto unstamped = accounted({bare.save(1, 3)});
  EXPECT_EQ(spans_in_words(unstamped), "the step lines of 0.log have no times");
  EXPECT_EQ(derived_value(unstamped, "goodput"), -1);
  EXPECT_EQ(derived_value(unstamped, "checkpoint_save_time"), 3);
  EXPECT_EQ(derived_value(accounted({bare, log_from(0).steps(2, 9)}), "goodput"), -1);
  EXPECT_EQ(derived_value(accounted({log_from(0).steps(0, 0)}), "goodput"), -1);
  EXPECT_EQ(spans_in_words(accounted({log_from(7200).steps(0, 5).say(-3600, "winter").steps(6, 9)})),
            "the times in 0.log run backwards");
}

TEST(Goodput, MadeUpJobsGiveThePartsThatTheyWereMadeOf) {
  std::mt19937 chance(1);
  const auto pick = [&](int least, int most) { return least + static_cast<int>(chance() % (most - least + 1)); };
  for (int round = 0; round < 40; ++round) {
    SCOPED_TRACE(round);
    const int period = pick(5, 40);
    const int restarts = pick(0, 4);
    StampedLog log = log_from(0);
    int next = 0;
    int lost = 0;
    int saves = 0;
    for (int life = 0; life <= restarts; ++life) {
      log.say(30, "ready");
      if (life > 0) log.restore(next - 1, 4);
      const int end = next + period + pick(6, round % 8 == 0 ? 2000 : 100);
      for (int step = next; step < end; ++step) {
        log.steps(step, step);
        if ((step + 1) % period != 0) continue;
        log.save(step, 3);
        ++saves;
      }
      next = life < restarts ? end / period * period : end;
      lost += end - next;
    }
    const Goodput goodput = accounted({log}).goodput;
    EXPECT_NEAR(goodput.of(progress), 2 * next, 0.01);
    EXPECT_NEAR(goodput.of(lost_steps), 2 * lost, 0.01);
    EXPECT_NEAR(goodput.of(saving), 3 * saves, 0.01);
    EXPECT_NEAR(goodput.of(start_up), 30 * (restarts + 1), 0.01);
    EXPECT_NEAR(goodput.total(), log.now, 0.01);
    EXPECT_EQ(goodput.restarts, restarts);
    double drawn = 0;
    for (const Goodput::Span& span : goodput.spans) drawn += span.seconds;
    EXPECT_NEAR(drawn, log.now, 0.01);
    EXPECT_LT(goodput.spans.size(), 400);
  }
}

}  // namespace
}  // namespace shakedown::judge
