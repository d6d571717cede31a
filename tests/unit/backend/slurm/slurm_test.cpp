#include <gmock/gmock.h>

#include "backend/slurm/controller.h"
#include "backend/slurm/ending.h"
#include "backend/slurm/submission.h"

namespace shakedown::backend::slurm {
namespace {

using namespace std::chrono_literals;

TEST(SlurmBatch, AsksForWhatTheTargetAndTheJobName) {
  JobSpec job{.where = {.hosts = 2, .slices = 2, .resources = {.cpu = 1.5, .memory = 1 << 30}},
              .checks = {.timeout = 90s}};
  job.where.target.slurm = {
      .partition = "p", .account = "a b", .reservation = "r", .gpus = "h100:8", .options = {"--switches=1"}};
  EXPECT_THAT(request_options(job),
              ::testing::ElementsAre("--nodes=4", "--ntasks=4", "--ntasks-per-node=1", "--cpus-per-task=2",
                                     "--partition=p", "--account=a b", "--reservation=r", "--gres=gpu:h100:8",
                                     "--mem=1024M", "--time=4", "--switches=1"));
}

TEST(SlurmBatch, AnImageRunsThroughPyxisByItsDigest) {
  Launch launch{.job = {.work = {.source = "/src"}}, .image = "example.org:5000/team/jax:nightly@sha256:ab"};
  launch.job.where.target.slurm = {.mounts = {"/data:/data"}};
  EXPECT_THAT(batch_script(launch, {.home = "/home"}),
              ::testing::HasSubstr("'--container-image=example.org:5000#team/jax:sha256:ab' "
                                   "--container-mounts=/src:/src,/home:/home,/data:/data"));
  EXPECT_EQ(pyxis_image("docker.io/library/debian:12"), "library/debian:12");
}

TEST(SlurmBatch, ImportingAnImageDoesNotEatIntoTheTimeout) {
  JobSpec job{.work = {.stack = {.image = "example.org/jax:1"}}, .checks = {.timeout = 10min}};
  job.where.target.slurm.emplace();
  EXPECT_THAT(request_options(job), ::testing::Contains("--time=42"));
}

TEST(SlurmQueue, EachPartitionHasItsOwnPlaces) {
  EXPECT_EQ(parse_places("9|gpu\n4|cpu\n7|gpu\n"), (Places{{"9", "1 of 2"}, {"7", "2 of 2"}, {"4", "1 of 1"}}));
}

TEST(SlurmEnding, GoesByTheState) {
  for (const auto& [state, cause] : {std::pair("PREEMPTED", Cause::preempted),
                                     {"TIMEOUT", Cause::timeout},
                                     {"OUT_OF_MEMORY", Cause::host_oom},
                                     {"CANCELLED", Cause::preempted}}) {
    EXPECT_EQ(explain({.state = state, .nodes = {"n1"}})->cause, cause) << state;
  }
  EXPECT_FALSE(explain({.state = "CANCELLED", .we_stopped_it = true, .hosts_without_result = {0}}));
  EXPECT_FALSE(explain({.state = "COMPLETED", .nodes = {"n1"}}));
}

TEST(SlurmEnding, NamesTheLostNodeRatherThanTheSilentHosts) {
  const auto failure =
      explain({.state = "NODE_FAIL", .nodes = {"n1", "n2"}, .lost_nodes = {"n2"}, .hosts_without_result = {0, 1}});
  EXPECT_EQ(failure->host, 1);
}

TEST(SlurmEnding, AJobThatLeftNoResultIsNeverAPass) {
  EXPECT_EQ(explain({.state = "COMPLETED", .hosts_without_result = {0}})->cause, Cause::storage);
  EXPECT_EQ(explain({.nodes = {"n1"}, .hosts_without_result = {0}})->cause, Cause::node_lost);
  EXPECT_EQ(explain({.state = "FAILED",
                     .nodes = {"n1"},
                     .hosts_without_result = {0},
                     .log = "error: pyxis: failed to import docker image"})
                ->cause,
            Cause::image_pull);
}

TEST(SlurmSweep, OnlyOurOwnExpiredJobsCount) {
  const Time expiry = *parse_date("2027-01-01");
  const JobsByName jobs = parse_jobs("7|RUNNING|sd-1|" + ownership_comment("me", expiry) +
                                     "|main|N/A|None\n8|PENDING|a|b|c|main|N/A|None\n");
  ASSERT_EQ(jobs.size(), 1);
  const std::string comment = jobs.begin()->second.comment;
  EXPECT_TRUE(has_expired(comment, "me", expiry + 1s));
  EXPECT_FALSE(has_expired(comment, "me", expiry));
  EXPECT_FALSE(has_expired(comment, "other", expiry + 1s));
  EXPECT_FALSE(has_expired("(null)", "me", expiry + 1s));
}

}  // namespace
}  // namespace shakedown::backend::slurm
