#include "model/green.h"
#include "model/stack/prepared.h"
#include "support/support.h"
#include "unit/engine/simulation.h"

namespace shakedown::engine {
namespace {

using namespace std::chrono_literals;
using testing::Fate;
using testing::Simulation;

TEST(Run, RetriesAPreemptedJobButNotAnAssertion) {
  Simulation simulation("  preempted: {run: x, hosts: 2}\n  asserts: {run: x}\n");
  simulation.cluster.fate = [](const std::string& job, int attempt) -> Fate {
    if (job == "asserts")
      return {.log = "Traceback (most recent call last):\nAssertionError: off by 0.3\n", .status = 1};
    return attempt == 1 ? Fate{.status = 143, .reported = Cause::preempted} : Fate{};
  };
  ASSERT_TRUE(simulation.run());
  EXPECT_EQ(simulation.job("preempted").verdict, Verdict::passed);
  EXPECT_FALSE(simulation.job("preempted").failure);
  EXPECT_EQ(simulation.cluster.attempts_of("preempted").at(1).avoid, std::vector<std::string>{"m1"});
  EXPECT_EQ(simulation.job("asserts").verdict, Verdict::failed);
  EXPECT_EQ(simulation.cluster.attempts_of("asserts").size(), 1);
}

TEST(Run, TheVerdictIsInfraWhenRetriesRunOut) {
  Simulation simulation("  a: {run: x}\n  b: {run: x, retries: 0}\n");
  simulation.cluster.fate = [](const std::string&, int) { return Fate{.reported = Cause::storage}; };
  ASSERT_TRUE(simulation.run());
  EXPECT_EQ(simulation.job("a").verdict, Verdict::infra);
  EXPECT_EQ(simulation.job("a").attempts.size(), 3);
  EXPECT_EQ(simulation.job("b").attempts.size(), 1);
  EXPECT_EQ(verdict_of(simulation.record()), RunVerdict::undecided);
}

TEST(Run, ANonFiniteLossIsNotRetriedEvenIfTheJobWasThenPreempted) {
  Simulation simulation("  a: {run: x}\n");
  simulation.cluster.fate = [](const std::string&, int) {
    return Fate{.log = "completed step: 0, seconds: 1, loss: nan\n", .status = 143, .reported = Cause::preempted};
  };
  ASSERT_TRUE(simulation.run());
  EXPECT_EQ(simulation.job("a").failure->cause, Cause::non_finite_loss);
  EXPECT_EQ(simulation.job("a").attempts.size(), 1);
}

TEST(Run, AJobWaitsForItsNeedsAndIsSkippedIfOneDidNotPass) {
  Simulation simulation(
      "  a: {run: x}\n  b: {run: x, needs: [a]}\n  c: {run: x, needs: [b]}\n  d: {run: x, needs: [c]}\n");
  simulation.cluster.fate = [](const std::string& job, int) { return Fate{.status = job == "b" ? 1 : 0}; };
  ASSERT_TRUE(simulation.run());
  EXPECT_GE(simulation.job("b").attempts.at(0).submitted, *simulation.job("a").attempts.at(0).ended);
  EXPECT_EQ(simulation.job("c").verdict, Verdict::skipped);
  EXPECT_EQ(simulation.job("d").verdict, Verdict::skipped);
  EXPECT_EQ(simulation.cluster.resources.size(), 2);
}

TEST(Run, CapacityCountsHostsAndJCountsJobs) {
  const std::string tests = "  a: {run: x, hosts: 2, target: t, matrix: {n: [1, 2, 3, 4, 5, 6]}}\n";
  Simulation by_capacity(tests, "targets: {t: {backend: local, capacity: 5}}");
  by_capacity.settings.most_jobs = 10;
  ASSERT_TRUE(by_capacity.run());
  EXPECT_EQ(by_capacity.cluster.most_hosts_at_once, 4);
  EXPECT_EQ(by_capacity.job("a[n=5]").queued, 2s);
  Simulation by_jobs(tests, "targets: {t: {backend: local}}");
  by_jobs.settings.most_jobs = 3;
  ASSERT_TRUE(by_jobs.run());
  EXPECT_EQ(by_jobs.cluster.most_hosts_at_once, 6);
}

TEST(Run, TheOtherHostsGetFiveSecondsAfterOneFails) {
  Simulation simulation("  a: {run: x, hosts: 3}\n");
  simulation.cluster.fate = [](const std::string&, int) {
    return Fate{.runs = 100s, .status = 1, .last_host_ends = 2s};
  };
  ASSERT_TRUE(simulation.run());
  const auto resource = simulation.cluster.attempts_of("a").at(0);
  EXPECT_EQ(*resource.stopped - resource.submitted, 7s);
  EXPECT_EQ(simulation.job("a").failure->host, 2);
}

TEST(Run, TimeInTheQueueCountsForNeitherStallNorTimeout) {
  Simulation simulation("  a: {run: x, stall: 5s, timeout: 10s}\n  b: {run: x, queue_timeout: 1m, retries: 0}\n");
  simulation.cluster.fate = [](const std::string&, int) { return Fate{.queued = 3min}; };
  ASSERT_TRUE(simulation.run());
  EXPECT_EQ(simulation.job("a").verdict, Verdict::passed);
  EXPECT_EQ(simulation.job("a").queued, 3min);
  EXPECT_EQ(simulation.job("b").verdict, Verdict::infra);
  EXPECT_EQ(simulation.job("b").failure->cause, Cause::capacity);
}

TEST(Run, AHangIsAskedForItsStacksAndNotRetried) {
  Simulation simulation("  a: {run: x, stall: 20s}\n");
  simulation.cluster.fate = [](const std::string&, int) { return Fate{.runs = 10min}; };
  ASSERT_TRUE(simulation.run());
  EXPECT_EQ(simulation.job("a").failure->cause, Cause::hang);
  ASSERT_EQ(simulation.cluster.resources.size(), 1);
  EXPECT_TRUE(simulation.cluster.attempts_of("a")[0].stacks_asked);
}

TEST(Run, ABrokenStackFailsItsOwnJobsAndEachStackIsPreparedOnce) {
  Simulation simulation(
      "  a: {run: x, matrix: {stack: [good, bad], n: [1, 2]}}\n  b: {run: x, needs: [a], matrix: {stack: [good, "
      "bad]}}\n",
      "stacks: {good: {pip: [one]}, bad: {pip: [two]}}");
  int preparations = 0;
  simulation.prepare = [&](const JobSpec& job) -> PreparedStack {
    ++preparations;
    if (job.work.stack.name == "good") return {.lock = "abc"};
    return {.failure = {{.cause = Cause::version_conflict, .text = "no solution"}}};
  };
  ASSERT_TRUE(simulation.run());
  EXPECT_EQ(preparations, 2);
  EXPECT_EQ(simulation.job("b[stack=good]").verdict, Verdict::passed);
  EXPECT_EQ(simulation.job("b[stack=good]").spec.work.stack.lock, "abc");
  EXPECT_EQ(simulation.job("b[stack=bad]").verdict, Verdict::failed);
  EXPECT_EQ(simulation.job("a[stack=bad,n=2]").failure->evidence.at(0).text, "no solution");
}

TEST(Run, QuarantineLastsThroughItsLastDay) {
  Simulation simulation(
      "  fine: {run: x}\n  today: {run: x, quarantine: {reason: r, until: 2027-01-15}}\n"
      "  over: {run: x, quarantine: {reason: r, until: 2027-01-14}}\n");
  simulation.now += 23h;
  simulation.cluster.fate = [](const std::string& job, int) { return Fate{.status = job == "today" ? 1 : 0}; };
  ASSERT_TRUE(simulation.run());
  EXPECT_EQ(simulation.job("today").verdict, Verdict::failed);
  EXPECT_FALSE(simulation.job("over").quarantined);
  EXPECT_EQ(verdict_of(simulation.record()), RunVerdict::passed);
}

TEST(Run, CancellingKeepsTheVerdictsAlreadyReached) {
  Simulation simulation("  quick: {run: x}\n  slow: {run: x}\n  later: {run: x, needs: [slow]}\n");
  simulation.cluster.fate = [](const std::string& job, int) { return Fate{.runs = job == "slow" ? 10min : 1s}; };
  simulation.cancel_after = 5s;
  ASSERT_TRUE(simulation.run());
  EXPECT_EQ(simulation.job("quick").verdict, Verdict::passed);
  EXPECT_EQ(simulation.job("slow").verdict, Verdict::cancelled);
  EXPECT_EQ(simulation.job("later").verdict, Verdict::cancelled);
  EXPECT_TRUE(simulation.cluster.attempts_of("slow").at(0).released);
}

// Whatever goes wrong at the cluster, and wherever the engine is killed, the run ends as if it never had been.
TEST(Run, KillsAtAnyMomentChangeNothing) {
  const std::string tests =
      "  a: {run: x, hosts: 2, stall: 2s, matrix: {n: [1, 2]}}\n  b: {run: x, needs: [a], stall: 2s, matrix: {n: [1, "
      "2]}}\n";
  const std::vector<Fate> fates = {
      {}, {}, {.queued = 1s}, {.status = 1}, {.reported = Cause::preempted}, {.runs = 30min}};
  const Reviewer confirm = [](engine::Run& run, JobRecord& job, const Callback& done) {
    if (job.spec.name != "b[n=1]") return done();
    JobSpec again = job.spec;
    again.name = "again";
    run.run_side_job({.parent = job.id, .label = "again", .spec = again}, [&job, done](const JobRecord& side) {
      if (side.verdict != Verdict::passed) job.under_review = Verdict::regressed;
      done();
    });
  };
  testing::check_property(
      [&] {
        const auto seed = *rc::gen::resize(100, rc::gen::arbitrary<uint32_t>());
        Simulation calm(tests);
        Simulation killed(tests);
        for (Simulation* simulation : {&calm, &killed}) {
          simulation->settings.reviewers = {confirm};
          simulation->cluster.fate = [&](const std::string& job, int attempt) {
            return fates[std::hash<std::string>()(job + std::to_string(seed + attempt)) % fates.size()];
          };
        }
        RC_ASSERT(calm.run());
        for (int kills = 0; kills < 8; ++kills) killed.run(*rc::gen::resize(100, rc::gen::inRange<size_t>(0, 25)));
        RC_ASSERT(killed.run());
        for (const JobRecord& expected : calm.record().jobs) {
          const JobRecord job = killed.job(expected.spec.name);
          RC_ASSERT(name_of(*job.verdict) == name_of(*expected.verdict));
          RC_ASSERT(killed.cluster.attempts_of(job.spec.name).size() == expected.attempts.size());
        }
        RC_ASSERT(killed.cluster.resources.size() == calm.cluster.resources.size());
        for (const auto& [name, resource] : killed.cluster.resources) RC_ASSERT(resource.released);
      },
      12);
}

}  // namespace
}  // namespace shakedown::engine
