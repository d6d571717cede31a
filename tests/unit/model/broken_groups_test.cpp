#include "model/broken_groups.h"

#include <gmock/gmock.h>

namespace shakedown {
namespace {

using ::testing::ElementsAre;

JobTraits job_on(const char* stack, const char* target, bool broke, std::vector<Change> changed = {}) {
  return {{{"stack", stack}, {"target", target}}, broke, std::move(changed)};
}

TEST(Groups, NameTheAxisThatAllBrokenJobsShareAndWhatChangedForAll) {
  const Change jax{ChangeKind::package, "jax", "1", "2"};
  const std::vector jobs = {job_on("stable", "tpu", false), job_on("stable", "gpu", false),
                            job_on("nightly", "tpu", true, {jax}),
                            job_on("nightly", "gpu", true, {{ChangeKind::env, "A"}, jax})};
  const auto groups = group_broken_jobs(jobs);
  ASSERT_EQ(groups.size(), 1);
  EXPECT_THAT(groups[0].jobs, ElementsAre(2, 3));
  EXPECT_EQ(groups[0].summary, "all on stack nightly, none on stable");
  EXPECT_THAT(groups[0].changed, ElementsAre(jax));
}

TEST(Groups, UseTwoAxesWhereOneDoesNotTell) {
  const std::vector jobs = {job_on("stable", "gpu", false), job_on("nightly", "tpu", false),
                            job_on("nightly", "gpu", true), job_on("nightly", "gpu", true)};
  EXPECT_EQ(group_broken_jobs(jobs).at(0).summary, "all on stack nightly and target gpu");
}

TEST(Groups, FallBackOnTheLikeliestChangeAndLeaveLoneJobsOut) {
  const Change flag{ChangeKind::env, "A", "1", "2"};
  const std::vector jobs = {job_on("a", "x", true, {flag}), job_on("b", "y", true, {flag}), job_on("c", "z", true),
                            job_on("d", "w", false)};
  const auto groups = group_broken_jobs(jobs);
  ASSERT_EQ(groups.size(), 1);
  EXPECT_THAT(groups[0].jobs, ElementsAre(0, 1));
  EXPECT_EQ(groups[0].summary, "all after a change to env A");
}

}  // namespace
}  // namespace shakedown
