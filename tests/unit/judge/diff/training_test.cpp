#include "judge/diff/training.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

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
