#include "judge/recovery.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace shakedown::judge {
namespace {

using ::testing::HasSubstr;

CheckpointEvent saved_at(int64_t step, int host = 0, const std::string& directory = "/bucket") {
  return {.step = step, .directory = directory, .host = host};
}

CheckpointEvent restored_at(int64_t step, int host = 0, const std::string& directory = "/bucket") {
  return {.kind = CheckpointEvent::Kind::restore, .step = step, .directory = directory, .host = host};
}

Measurements life_over(int64_t first, int64_t last, std::vector<CheckpointEvent> events) {
  Measurements life;
  Metric& loss = life.metrics.emplace_back(Metric{.name = "loss"});
  for (int64_t step = first; step <= last; ++step) loss.points.push_back({step, 1000.0 - static_cast<double>(step)});
  life.checkpoints = std::move(events);
  return life;
}

std::string fault_after_first(const std::vector<Measurements>& lives) { return judge_recovery(lives, 1).fault; }

TEST(Recovery, HoldsAHostToItsOwnSavesSinceItsPeersMayRunOn) {
  const auto before = life_over(0, 45, {saved_at(10), saved_at(10, 1), saved_at(20, 1), saved_at(30, 1)});
  EXPECT_EQ(fault_after_first({before, life_over(11, 50, {restored_at(10)})}), "");
  EXPECT_THAT(fault_after_first({before, life_over(11, 50, {restored_at(10), restored_at(10, 1)})}),
              HasSubstr("not one of its last two"));
}

TEST(Recovery, ARamDiskAndABucketEachHaveTheirOwnLastSaves) {
  const auto before =
      life_over(0, 45, {saved_at(10), saved_at(20, 0, "/local"), saved_at(30, 0, "/local"), saved_at(40, 0, "/local")});
  EXPECT_EQ(fault_after_first({before, life_over(11, 50, {restored_at(10)})}), "");
  EXPECT_NE(fault_after_first({before, life_over(21, 50, {restored_at(20, 0, "/local")})}), "");
}

TEST(Recovery, OverlooksInitialWeightsAndALifeThatEndedBeforeItsFirstStep) {
  const std::vector lives = {life_over(0, 35, {saved_at(10), saved_at(20), saved_at(30)}), Measurements(),
                             life_over(31, 50, {restored_at(0, 0, "/weights"), restored_at(30)})};
  const Comeback found = judge_recovery(lives, 1);
  EXPECT_EQ(found.fault, "");
  EXPECT_EQ(found.restored_step, 30);
  EXPECT_EQ(found.resumed_step, 31);
}

TEST(Recovery, IsNotShownWithoutALossOnBothSides) {
  EXPECT_THAT(fault_after_first({Measurements(), life_over(0, 9, {})}), HasSubstr("Interrupt it later"));
  EXPECT_THAT(fault_after_first({life_over(0, 9, {}), Measurements()}), HasSubstr("no loss afterwards"));
}

}  // namespace
}  // namespace shakedown::judge
