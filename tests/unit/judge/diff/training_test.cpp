#include "judge/diff/training.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <string>

namespace shakedown::judge {
namespace {

RunMetrics losses(const std::vector<double>& values, int64_t first_step = 0, int64_t stride = 1) {
  Metric metric{.name = "loss"};
  for (const double value : values) metric.points.push_back({first_step + stride * std::ssize(metric.points), value});
  return {metric};
}

LossComparison loss_between(const RunMetrics& before, const RunMetrics& after,
                            double tolerance = kDefaultLossTolerance) {
  return *compare_loss({{{before}, {after}}}, tolerance);
}

TEST(CompareLoss, TellsIdenticalFromCloseFromParting) {
  const RunMetrics before = losses({4, 3, 2, 1});
  EXPECT_EQ(loss_between(before, before).verdict, Sameness::same);
  EXPECT_EQ(loss_between(before, losses({4, 3, 2.00001, 1})).verdict, Sameness::equivalent);
  EXPECT_EQ(loss_between(before, losses({4, 3, 2.00001, 1}), 0).first_step, 2);
  EXPECT_EQ(loss_between(before, losses({4, 3, 2.1, 1.5})).first_step, 2);
  EXPECT_EQ(loss_between(before, losses({4, NAN, 2, 1})).first_step, 1);
}

TEST(CompareLoss, IsUnknownWhereAgreementProvesNothing) {
  const RunMetrics before = losses({4, 3, 2, 1});
  EXPECT_EQ(loss_between(before, losses({4, 3})).verdict, Sameness::unknown);
  EXPECT_EQ(loss_between(before, losses({4, 3}, 10)).verdict, Sameness::unknown);
  EXPECT_EQ(loss_between(before, {}).verdict, Sameness::unknown);
  EXPECT_EQ(loss_between(losses({4, NAN}), losses({4, NAN})).verdict, Sameness::unknown);
  EXPECT_EQ(compare_loss({{{before, losses({4, 3, 2.1, 1})}, {losses({4, 3, 1.9, 1})}}}, 1e-4)->verdict,
            Sameness::unknown);
}

TEST(CompareLoss, TakesAHostsRoundedLossForTheExactOneOnlyIfItIsTheSameNumber) {
  const auto verdict = [](double second_hosts) {
    const HostLosses hosts = {
        {{{0, "host 0", 0, 0, {{0, 2.000}}}, {1, "host 1", 0, 0, {{0, 2.000}}}, {0, "host 0", 4, 0, {{0, 2.00049}}}},
         {{0, "host 0", 0, 0, {{0, 2.001}}},
          {1, "host 1", 0, 0, {{0, second_hosts}}},
          {0, "host 0", 4, 0, {{0, 2.00051}}}}}};
    return compare_loss({{{losses({2.00049})}, {losses({2.00051})}}}, kDefaultLossTolerance, hosts)->verdict;
  };
  EXPECT_EQ(verdict(2.001), Sameness::equivalent);
  EXPECT_EQ(verdict(2.000), Sameness::different);
}

std::vector<RunMetrics> step_times(const std::vector<double>& values, const std::string& name = "step_time") {
  std::vector<RunMetrics> runs;
  runs.reserve(values.size());
  for (const double value : values) runs.push_back({{.name = name, .value = value}});
  return runs;
}

TEST(CompareSpeed, NeedsThreeRunsOfEachSide) {
  const auto few = compare_speed({step_times({1, 1}), step_times({2, 2})});
  EXPECT_EQ(few.at(0).finding, SpeedChange::Finding::too_few_runs);
  EXPECT_EQ(verdict_on(few), Sameness::unknown);

  const auto enough = compare_speed({step_times({1.00, 1.01, 0.99}), step_times({1.20, 1.21, 1.19})});
  EXPECT_EQ(verdict_on(enough), Sameness::different);
  EXPECT_THAT(*enough.at(0).interval,
              ::testing::ElementsAre(::testing::DoubleNear(0.157, 0.005), ::testing::DoubleNear(0.244, 0.005)));
  EXPECT_EQ(compare_speed({step_times({1.20, 1.21, 1.19}), step_times({1.00, 1.01, 0.99})})[0].finding,
            SpeedChange::Finding::better);
}

TEST(CompareSpeed, JudgesALaterTrainingToo) {
  const auto speed =
      compare_speed({step_times({1.00, 1.01, 0.99}, "step_time#2"), step_times({1.20, 1.21, 1.19}, "step_time#2")});
  EXPECT_EQ(verdict_on(speed), Sameness::different);
}

TEST(CompareSpeed, RarelyCallsNoiseASlowdown) {
  std::mt19937 engine(1);
  std::normal_distribution<double> noisy(1, 0.1);
  const auto runs = [&] { return step_times({noisy(engine), noisy(engine), noisy(engine)}); };
  int alarms = 0;
  for (int i = 0; i < 1000; ++i) alarms += verdict_on(compare_speed({runs(), runs()})) == Sameness::different;
  EXPECT_LE(alarms, 10);
}

// Adds runs as `run --against` does, and returns how often the speed keeps the sides from being the same.
template <typename MakeRun>
int findings_in(int comparisons, MakeRun make_run) {
  int findings = 0;
  for (int i = 0; i < comparisons; ++i) {
    SideRuns runs;
    std::vector<SpeedChange> speed;
    while (runs[0].empty() || (runs[0].size() < kMostRunsForSpeed && needs_more_runs(speed))) {
      for (size_t side = 0; side < 2; ++side) runs[side].push_back(make_run(side));
      speed = compare_speed(runs);
    }
    findings += verdict_on(speed) == Sameness::different || std::ranges::any_of(speed, &SpeedChange::undecided);
  }
  return findings;
}

TEST(CompareSpeed, AddedRunsTellABusyMachineFromASlowdown) {
  std::mt19937 engine(1);
  std::lognormal_distribution<double> of_a_run(0, 0.3);
  std::lognormal_distribution<double> of_a_step(0, 0.05);
  const auto findings = [&](double slowdown) {
    return findings_in(1000, [&](size_t side) {
      Metric metric{.name = "step_time", .value = of_a_run(engine) * (side == 0 ? 1 : slowdown)};
      for (int step = 0; step < 10; ++step) metric.points.push_back({step, metric.value * of_a_step(engine)});
      return RunMetrics{metric};
    });
  };
  EXPECT_LE(findings(1), 10);
  EXPECT_GE(findings(5), 995);
}

TEST(CompareSpeed, FindsOneSlowRowAmongManyNoisyOnes) {
  std::mt19937 engine(1);
  std::lognormal_distribution<double> noise(0, 0.3);
  const auto findings = [&](double slowdown) {
    return findings_in(100, [&](size_t side) {
      RunMetrics rows;
      for (int row = 0; row < 30; ++row)
        rows.push_back(
            {"latency[op=" + std::to_string(row) + "]", noise(engine) * (side == 1 && row == 7 ? slowdown : 1)});
      return rows;
    });
  };
  EXPECT_LE(findings(1), 2);
  EXPECT_EQ(findings(10), 100);
}

TEST(CheckResume, WantsTheNextStepAndALossThatCarriesOn) {
  const RunMetrics saved = losses({5.0, 4.9, 4.8, 4.7, 4.6, 4.5, 4.4, 4.3});
  const auto verdict = [&](const RunMetrics& resumed) { return check_resume(saved, resumed, "").verdict; };
  EXPECT_EQ(verdict(losses({4.2, 4.1}, 8)), Sameness::same);
  EXPECT_EQ(verdict(losses({5.0, 4.9}, 0)), Sameness::different);
  EXPECT_EQ(verdict(losses({4.2, 4.1}, 9)), Sameness::different);
  EXPECT_EQ(verdict(losses({5.0, 4.9}, 8)), Sameness::different);
  EXPECT_EQ(verdict(losses({NAN}, 8)), Sameness::different);
  EXPECT_EQ(verdict({}), Sameness::unknown);
  EXPECT_EQ(check_resume(saved, {}, "checkpoint-mismatch").verdict, Sameness::different);
  EXPECT_EQ(check_resume(losses({5, 4, 3}, 100, 100), losses({2.5, 2}, 400, 100), "").verdict, Sameness::same);
}

}  // namespace
}  // namespace shakedown::judge
