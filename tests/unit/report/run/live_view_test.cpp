#include <fcntl.h>
#include <gmock/gmock.h>

#include "report/run/reports.h"
#include "support/runs.h"

namespace shakedown::report {
namespace {

// Its one timer goes off when the test says so.
class HandWoundLoop : public Loop {
 public:
  Time now() const override { return time; }
  void run() override {
    time += delay;
    std::exchange(due, {})();
  }
  Pending after(Duration new_delay, Callback callback) override {
    delay = new_delay;
    due = std::move(callback);
    return {};
  }
  void stop() override {}
  void post(Callback) override {}
  Pending when_readable(int, Callback) override { return {}; }
  Pending on_signal(int, Callback) override { return {}; }
  void offload(Callback, Callback) override {}
  void abandon_work() override {}

  Time time;
  Duration delay{};
  Callback due;
};

class PlainLiveView : public ::testing::Test {
 protected:
  std::string output() const { return read_file(folder.path() / "out"); }

  TempFolder folder;
  Fd file = open_file(folder.path() / "out", O_WRONLY | O_CREAT);
  HandWoundLoop loop;
  RunRecord run = shakedown::testing::empty_run(folder.path());
  std::unique_ptr<RunListener> view = make_live_view(loop, 2, file.get());
  JobProgress running{.phase = JobProgress::Phase::running, .attempt = 1, .steps = 3, .loss = 2.5};
};

TEST_F(PlainLiveView, PrintsALineAnEvent) {
  JobRecord& job = shakedown::testing::add_job(run, "train");
  view->on_note("Building \x1b[2Jstack a");
  view->on_progress(job, running);
  view->on_progress(job, running);
  view->on_retry(shakedown::testing::fail_job(job, Cause::preempted));
  view->on_finished(job);
  view.reset();
  EXPECT_EQ(output(),
            "Building stack a\n"
            "[0/2] started train (job 1)\n"
            "[0/2] retrying train after attempt 1: preempted on host 0, blame: infra\n"
            "[1/2] infra train in 12s: preempted on host 0, blame: infra\n");
}

TEST_F(PlainLiveView, DoesNotCallAJobPassedWhileItsComparisonIsUnknown) {
  JobRecord& job = shakedown::testing::add_job(run, "train");
  job.diff = ComparisonRecord{.verdict = Sameness::unknown, .reason = "no loss"};
  view->on_finished(job);
  view.reset();
  EXPECT_EQ(output(), "[1/2] undecided train in 12s: no loss\n");
}

TEST_F(PlainLiveView, ShowsThatAQuietRunIsAlive) {
  JobRecord& job = shakedown::testing::add_job(run, "train");
  job.spec.checks.steps = 10;
  view->on_progress(job, running);
  loop.run();
  EXPECT_EQ(output(), "[0/2] started train (job 1)\n");
  loop.run();
  EXPECT_THAT(output(), ::testing::EndsWith("[0/2] train  running 1m00s  step 3/10  loss 2.5\n"));
}

}  // namespace
}  // namespace shakedown::report
