#include "judge/history/change_points.h"

#include <gmock/gmock.h>

#include <limits>

#include "support/simulated_runs.h"
#include "support/support.h"

namespace shakedown::judge {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

std::vector<size_t> change_indexes(const std::vector<double>& values) {
  std::vector<size_t> indexes;
  for (const ChangePoint& change : find_change_points(values)) indexes.push_back(change.index);
  return indexes;
}

// Pairs of a level and how many runs it lasts.
std::vector<double> stairs(const std::vector<std::pair<double, size_t>>& levels, double sigma = 0.005) {
  testing::Dice dice(3);
  std::vector<double> values;
  for (const auto& [level, runs] : levels) {
    for (size_t run = 0; run < runs; ++run) values.push_back(level * (1 + sigma * dice.normal()));
  }
  return values;
}

TEST(ChangePoints, GivesTheFirstRunOfTheNewLevelAndBothLevels) {
  const auto changes = find_change_points(stairs({{1.20, 120}, {1.26, 40}}));
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].index, 120);
  EXPECT_NEAR(changes[0].before, 1.20, 0.003);
  EXPECT_NEAR(changes[0].after, 1.26, 0.003);
}

TEST(ChangePoints, FindsASmallShiftBesideACollapse) {
  EXPECT_THAT(change_indexes(stairs({{260, 30}, {250, 30}, {19, 100}})), ElementsAre(30, 60));
}

TEST(ChangePoints, TakesOneOrTwoWildRunsForOutliersAndFourForALevel) {
  EXPECT_THAT(change_indexes(stairs({{1, 30}, {9, 1}, {1, 30}, {3, 2}, {1, 30}})), IsEmpty());
  EXPECT_THAT(change_indexes(stairs({{1, 30}, {3, 4}, {1, 30}})), ElementsAre(30, 34));
}

TEST(ChangePoints, FindsAChangeInAShortSeries) {
  EXPECT_THAT(change_indexes(stairs({{1, 3}, {2, 3}})), ElementsAre(3));
  EXPECT_THAT(change_indexes(stairs({{260, 10}, {19, 2}})), ElementsAre(10));
}

TEST(ChangePoints, FindsNothingInConstantOrTinySeries) {
  for (const size_t length : {0, 1, 2, 5, 100}) {
    for (const double level : {0.0, -3.0, 1e300}) EXPECT_THAT(change_indexes(std::vector(length, level)), IsEmpty());
  }
}

TEST(ChangePoints, FindsStepsWithoutNoiseAndStepsToZeroOrBelow) {
  EXPECT_THAT(change_indexes(stairs({{100, 8}, {101, 8}, {100, 8}}, 0)), ElementsAre(8, 16));
  EXPECT_THAT(change_indexes(stairs({{260, 40}, {0, 80}})), ElementsAre(40));
  EXPECT_THAT(change_indexes(stairs({{0, 10}, {5, 10}})), ElementsAre(10));
  EXPECT_THAT(change_indexes(stairs({{-5, 40}, {-6, 40}})), ElementsAre(40));
}

TEST(ChangePoints, IgnoresTheFlickerOfRoundedValues) {
  std::vector<double> values = stairs({{100.3, 150}, {105, 50}}, 0.003);
  for (double& value : values) value = std::round(value);
  EXPECT_THAT(change_indexes(values), ElementsAre(150));
}

TEST(ChangePoints, AllowsForAStretchThatIsFarNoisier) {
  std::vector<double> values = stairs({{1, 200}}, 0.001);
  for (const double value : stairs({{1, 100}}, 0.05)) values.push_back(value);
  EXPECT_THAT(change_indexes(values), IsEmpty());
}

TEST(ChangePoints, CountsGapsInTheIndex) {
  std::vector<double> values = stairs({{1, 20}, {1.1, 20}});
  values[3] = values[20] = std::numeric_limits<double>::quiet_NaN();
  values[9] = HUGE_VAL;
  EXPECT_THAT(change_indexes(values), ElementsAre(21));
}

TEST(ChangePoints, FindsNoChangeInALongSteadySeries) { EXPECT_THAT(change_indexes(stairs({{1, 5000}})), IsEmpty()); }

TEST(Drifts, LeaveStepsInOneDirectionApart) {
  const std::vector<double> values = stairs({{1, 30}, {1.03, 20}, {1.06, 20}, {1.09, 30}});
  const auto changes = join_drifts(values, find_change_points(values));
  ASSERT_EQ(changes.size(), 3);
  EXPECT_FALSE(changes[0].until);
}

TEST(Drifts, JoinTheStepsAlongASlopeButNotAJumpInIt) {
  std::vector<double> values = stairs({{1, 100}, {1.2, 100}});
  for (size_t run = 0; run < values.size(); ++run) values[run] *= 1 + run / 400.0;
  const auto steps = find_change_points(values);
  const auto changes = join_drifts(values, steps);
  EXPECT_LT(2 * changes.size(), steps.size());
  const auto jump = std::ranges::find(changes, 100, &ChangePoint::index);
  ASSERT_NE(jump, changes.end());
  EXPECT_FALSE(jump->until);
  EXPECT_EQ(changes.back().after, steps.back().after);
}

TEST(ChangePoints, ScoresWellUnderEachKindOfNoise) {
  for (const testing::NoiseKind kind : testing::kNoiseKinds) {
    testing::Dice dice(5);
    testing::ChangeScore score;
    for (size_t i = 0; i < 32; ++i) {
      const auto series = testing::simulate_series(kind, dice, 120, i % 4);
      score.add(series.changes, change_indexes(series.values));
    }
    EXPECT_GE(score.f1(), 0.93) << name_of(kind);
  }
}

TEST(ChangePoints, GivesRisingIndexesOfFiniteValuesForAnyInput) {
  testing::check_property([] {
    const auto values = *rc::gen::container<std::vector<double>>(
        rc::gen::oneOf(rc::gen::arbitrary<double>(), rc::gen::element(0.0, 1.0, 1e-320, 1.7e308, -1.7e308, HUGE_VAL)));
    size_t last = 0;
    for (const ChangePoint& change : find_change_points(values)) {
      RC_ASSERT(change.index > last && std::isfinite(values.at(change.index)));
      RC_ASSERT(std::isfinite(change.before) && std::isfinite(change.after));
      last = change.index;
    }
  });
}

}  // namespace
}  // namespace shakedown::judge
