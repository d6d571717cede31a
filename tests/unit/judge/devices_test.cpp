#include "judge/devices.h"

#include <gtest/gtest.h>

namespace shakedown::judge {
namespace {

bool is_doubted(const Placement& where, const protocol::ObservedDevices& seen, size_t hosts = 1) {
  const protocol::HostResult result{.machine = "one", .devices = seen};
  return !doubt_devices({.where = where}, {hosts, result}, true).empty();
}

Placement eight_gpus_on(const std::string& backend) {
  return {.target = {.backend = backend}, .hardware = Accelerator{.chips = 8}};
}

TEST(IdleDevices, HostsThatShareAMachineShareItsChips) {
  EXPECT_TRUE(is_doubted(eight_gpus_on("ssh"), {.chips = 4}));
  EXPECT_FALSE(is_doubted(eight_gpus_on("ssh"), {.chips = 4}, 2));
}

TEST(IdleDevices, AProgramThatCouldNotBeAskedMayHaveUsedThem) {
  EXPECT_TRUE(is_doubted(eight_gpus_on("ssh"), {.jax_on_cpu = true}));
  EXPECT_FALSE(is_doubted(eight_gpus_on("ssh"), {.jax_on_cpu = true, .held_by_others = true}));
}

TEST(IdleDevices, ThisMachineNeedsOnlyUseAGpuIfItHasOne) {
  EXPECT_FALSE(is_doubted(eight_gpus_on("local"), {.jax_on_cpu = true}));
  EXPECT_TRUE(is_doubted(eight_gpus_on("local"), {.present = 2, .jax_on_cpu = true}));
  EXPECT_FALSE(is_doubted(eight_gpus_on("local"), {.present = 2, .chips = 1}));
}

TEST(IdleDevices, PathwaysHeadMustComputeOnTheWorkersChips) {
  JobSpec job{.where = eight_gpus_on("kubernetes"), .roles = {{.name = "head"}}};
  job.where.pathways.emplace();
  const auto doubts = [&](const protocol::ObservedDevices& seen) {
    return doubt_devices(job, {protocol::HostResult{.devices = seen}}, true).size();
  };
  EXPECT_EQ(doubts({.jax_on_cpu = true}), 1);
  EXPECT_EQ(doubts({.chips = 1, .jax_on_cpu = true}), 0);
  EXPECT_EQ(doubts({.torch_on_cpu = true}), 0);
}

TEST(IdleDevices, SlurmsGpusCountWithoutAnAccelerator) {
  Placement where{.target = {.backend = "slurm", .slurm = SlurmSettings{.gpus = "mi300:8"}}};
  EXPECT_TRUE(is_doubted(where, {.present = 8, .chips = 1}));
  EXPECT_FALSE(is_doubted(where, {.present = 8, .chips = 8}));
  where.hardware = Accelerator{.chips = 8};
  where.target.slurm->gpus = "2";
  EXPECT_FALSE(is_doubted(where, {.present = 8, .chips = 2}));
}

}  // namespace
}  // namespace shakedown::judge
