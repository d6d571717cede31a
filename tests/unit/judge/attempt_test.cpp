#include "judge/attempt.h"

#include <gtest/gtest.h>

#include <cmath>

namespace shakedown::judge {
namespace {

AttemptFacts two_good_hosts() { return {.circumstances = {.hosts = {protocol::HostResult(), protocol::HostResult()}}}; }

TEST(JudgeAttempt, AHostThatDidNotEndWellFailsEvenIfTriageFindsNothing) {
  const JobSpec job{.where = {.hosts = 2}};
  EXPECT_FALSE(judge_attempt(job, two_good_hosts()));
  const std::vector<std::optional<protocol::HostResult>> bad = {
      std::nullopt, protocol::HostResult{.status = 1}, protocol::HostResult{.stopped_by = protocol::StoppedBy::timeout},
      protocol::HostResult{.error = "disk"}};
  for (const auto& result : bad) {
    AttemptFacts facts = two_good_hosts();
    facts.circumstances.hosts[1] = result;
    EXPECT_EQ(judge_attempt(job, facts)->host, 1);
  }
}

TEST(JudgeAttempt, BoundsAreInclusiveAndNaNMissesEither) {
  const auto holds = [](double value, Expectation bounds) {
    AttemptFacts facts = two_good_hosts();
    facts.measurements.metrics = {{.name = "speed", .value = value}};
    return !judge_attempt({.where = {.hosts = 2}, .checks = {.expect = {{"speed", bounds}}}}, facts);
  };
  EXPECT_TRUE(holds(2, {2, 2}));
  EXPECT_FALSE(holds(1.99, {.min = 2}));
  EXPECT_FALSE(holds(2.01, {.max = 2}));
  EXPECT_FALSE(holds(NAN, {.min = 2}));
  EXPECT_FALSE(holds(NAN, {.max = 2}));
}

TEST(JudgeAttempt, VerifyNamesTheOneHostWithAnotherStackAndOutranksItsException) {
  const protocol::ObservedStack right{.python = "3.12.1", .packages = {{"flax-nightly", "1.0"}}};
  const protocol::ObservedStack wrong{.python = "3.11.9", .packages = right.packages};
  const JobSpec job{.work = {.stack = {.verify = {{"Flax_Nightly", ">=1"}, {"python", "==3.12.*"}}}},
                    .where = {.hosts = 2}};
  AttemptFacts facts = two_good_hosts();
  facts.stacks = {&right, &right};
  EXPECT_FALSE(judge_attempt(job, facts));
  facts.stacks[1] = &wrong;
  facts.triaged.cause = Cause::exception;
  EXPECT_EQ(judge_attempt(job, facts)->cause, Cause::version_conflict);
  EXPECT_EQ(judge_attempt(job, facts)->host, 1);
}

}  // namespace
}  // namespace shakedown::judge
