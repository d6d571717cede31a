#include "runner/host/devices.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace shakedown::runner {
namespace {

TEST(Devices, AmdGpusAreThoseThatCanBeOpenedAndAreLeftVisible) {
  const std::filesystem::path root = ::testing::TempDir() + "amd-" + std::to_string(getpid());
  const auto put = [&](const std::string& name, const std::string& text) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  };
  put("sys/class/kfd/kfd/topology/nodes/0/properties", "cpu_cores_count 96\nsimd_count 0\ndrm_render_minor 0\n");
  for (int gpu = 0; gpu < 9; ++gpu) {
    const std::string minor = std::to_string(128 + gpu);
    put("sys/class/kfd/kfd/topology/nodes/" + std::to_string(gpu + 1) + "/properties",
        "cpu_cores_count 0\nsimd_count 1216\ndrm_render_minor " + minor + "\n");
    if (gpu < 8) put("dev/dri/renderD" + minor, "");
  }
  EXPECT_EQ(count_gpus({}, root), 0);
  put("dev/kfd", "");
  EXPECT_EQ(count_gpus({}, root), 8);
  EXPECT_EQ(count_gpus({{"ROCR_VISIBLE_DEVICES", "4,5,6,7"}}, root), 4);
  EXPECT_EQ(count_gpus({{"ROCR_VISIBLE_DEVICES", "4,5,6,7"}, {"HIP_VISIBLE_DEVICES", "0,1"}}, root), 2);
  std::filesystem::remove_all(root);
}

TEST(Devices, AProgramThatHeldOneAndSaidNothingLeavesTheCountOpen) {
  EXPECT_FALSE(merge_device_reports("7\tjax\tcpu\n", {7}).held_by_others);
  EXPECT_TRUE(merge_device_reports("7\tjax\tcpu\n", {7, 8}).held_by_others);
  EXPECT_TRUE(merge_device_reports("7\ttorch\tcpu\n", {7}).held_by_others);
  EXPECT_FALSE(merge_device_reports("7\ttorch\tH100\t0\n", {7}).held_by_others);
}

}  // namespace
}  // namespace shakedown::runner
