#include <cmath>
#include <map>
#include <set>

#include "evidence/metrics/series.h"
#include "helpers.h"
#include "support/events.h"

namespace shakedown::evidence::metrics_test {
namespace {

std::string megatron_line(int step, std::string_view rest = "lm loss: 2.0E+00 |") {
  return fmt::format(" iteration {}/ 50 | elapsed time per iteration (ms): 10.0 | {}\n", step, rest);
}

TEST(Steps, AreCountedFromTheFormatsFirstStep) {
  EXPECT_THAT(steps_in(measured({step_line(14, 1)})), ElementsAre(15));
  EXPECT_THAT(steps_in(measured({megatron_line(15)})), ElementsAre(15));
  EXPECT_THAT(
      steps_in(measured({"t process 0 step 100] loss=2.5 aux={}\nt process 0 step 150] Reached max_step=150.\n"})),
      ElementsAre(150));
  EXPECT_THAT(steps_in(measured({"hello\n"})), IsEmpty());
}

TEST(Steps, ARestartDropsTheLaterPoints) {
  const Measurements result = measured({step_lines(0, 5, 1) + step_lines(2, 3, 2)});
  EXPECT_EQ(points_in(result, "loss"), "0=1 1=1 2=2 3=2");
  EXPECT_THAT(steps_in(result), ElementsAre(4));
  EXPECT_EQ(metric_in(result, "loss").source.line, 8);
}

TEST(Steps, StartingOverIsASecondTraining) {
  const Measurements result = measured({step_lines(0, 2, 1, 5) + step_lines(0, 3, 1, 7)});
  EXPECT_THAT(steps_in(result), ElementsAre(3, 4));
  EXPECT_EQ(metric_in(result, "step_time").value, 5);
  EXPECT_EQ(metric_in(result, "step_time#2").value, 7);
  EXPECT_THAT(steps_in(measured({megatron_line(10) + megatron_line(20) + megatron_line(30) + megatron_line(10)})),
              ElementsAre(30, 10));
}

TEST(Steps, ResumingTwiceFromOneCheckpointIsOneTraining) {
  EXPECT_EQ(points_in(measured({step_lines(50, 52, 1) + step_lines(50, 51, 2)}), "loss"), "50=2 51=2");
  EXPECT_EQ(points_in(measured({step_line(55, 1) + step_lines(50, 51, 2)}), "loss"), "50=2 51=2");
}

TEST(Steps, RanksWithNoPrefixMayLagALittle) {
  std::string log;
  for (const int step : {0, 1, 0, 2, 3, 1, 2, 3}) log += step_line(step, 9 - step);
  EXPECT_THAT(steps_in(measured({log})), ElementsAre(4));
}

TEST(Steps, ALogMayBeNewestFirst) {
  std::string log;
  for (const int step : {3, 3, 2, 2, 1, 0}) log += step_line(step, 9 - step);
  const Measurements result = measured({log});
  EXPECT_EQ(points_in(result, "loss"), "0=9 1=8 2=7 3=6");
  EXPECT_THAT(steps_in(result), ElementsAre(4));
}

TEST(Steps, ThousandsOfTrainingsKeepTheLast) {
  std::string log;
  for (int training = 1; training <= 1000; ++training) log += step_lines(0, 2, training);
  const Measurements result = measured({log});
  EXPECT_EQ(points_in(result, "loss#200"), "0=1000 1=1000 2=1000");
  EXPECT_THAT(told_of(result), ElementsAre(HasSubstr("more than 200 trainings")));
}

TEST(NonFiniteLoss, IsKeptThoughARestartReplacedIt) {
  const Measurements result =
      measured({step_lines(0, 3, 1), step_lines(0, 2, 1) + step_line(3, NAN) + step_lines(2, 3, 2)});
  EXPECT_EQ(metric_in(result, "loss").value, 2);
  ASSERT_TRUE(result.non_finite_loss);
  EXPECT_EQ(result.non_finite_loss->host, 1);
  EXPECT_EQ(result.non_finite_loss->citation.line, 4);
}

TEST(NonFiniteLoss, IsSeenOnAnUnfinishedLineAndInMegatronsCount) {
  EXPECT_TRUE(measured({step_line(0, 1) + "completed step: 1, seconds: 1.000, loss: nan"}).non_finite_loss);
  EXPECT_TRUE(measured({megatron_line(1, "number of nan iterations:   1 |")}).non_finite_loss);
  EXPECT_FALSE(measured({megatron_line(1, "grad norm: nan | number of nan iterations:   0 |")}).non_finite_loss);
}

TEST(Values, LeaveOutTheWarmUpByStep) {
  const std::string log = step_line(0, 3, 30) + step_line(1, 2, 0.001) + step_line(2, 1, 2) + step_line(3, 1, 4);
  const auto value = [&](const char* how) {
    return metric_in(measured({log}, {.warmup = 2,
                                      .rules = {{"step_time", {.aggregate = enum_named<Aggregate>(how).value()}}}}),
                     "step_time")
        .value;
  };
  EXPECT_THAT((std::vector{value(""), value("mean"), value("min"), value("max"), value("last")}),
              ElementsAre(3, 3, 2, 4, 4));
  EXPECT_DOUBLE_EQ(value("p90"), 3.8);
  EXPECT_THAT(measured({log}, {.warmup = 4}).warnings, ElementsAre(HasSubstr("no point after the warm-up")));
}

TEST(Hosts, ASteadilySlowOneIsNamedButOneStallIsNot) {
  const std::string usual = step_lines(0, 9, 1);
  const Measurements result =
      measured({usual, step_lines(0, 9, 1, 1.3), usual, step_lines(0, 8, 1) + step_line(9, 1, 50)});
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("host 1 is slower than its peers: its steps take 30% longer")));
  EXPECT_EQ(metric_in(result, "step_time").count, 10);
}

TEST(Hosts, ASlowOneIsMeasuredAgainstTheMedianOfTheOthers) {
  const auto warnings_of = [](const std::vector<double>& seconds) {
    std::vector<std::string> logs(seconds.size());
    std::ranges::transform(seconds, logs.begin(), [](double each) { return step_lines(0, 9, 1, each); });
    return measured(logs).warnings;
  };
  EXPECT_THAT(warnings_of({2, 1}), ElementsAre(HasSubstr("host 0 is slower than its peers: its steps take 100%")));
  EXPECT_THAT(warnings_of({1.04, 0.98, 3, 1.02, 0.96}), ElementsAre(HasSubstr("take 200% longer")));
  EXPECT_THAT(warnings_of({1.04, 0.98, 1.02, 0.96, 1, 3}), ElementsAre(HasSubstr("take 200% longer")));
}

TEST(Hosts, TheWorseValueCountsWhicheverHostGaveIt) {
  const std::string good = step_lines(0, 1, 5, 1) + "goodput=0.9\n";
  const std::string bad = step_lines(0, 1, 50, 2) + "goodput=0.6\n";
  const MetricOptions options{.rules = {{"goodput", {.pattern = "goodput=(.+)"}}}, .expect = {{"goodput", {.min = 1}}}};
  for (const Measurements& result : {measured({good, bad, good}, options), measured({bad, good}, options)}) {
    EXPECT_EQ(points_in(result, "loss"), "0=50 1=50");
    EXPECT_EQ(metric_in(result, "step_time").value, 2);
    EXPECT_EQ(metric_in(result, "goodput").value, 0.6);
    EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("hosts disagree on loss: its last point is 50")));
  }
  EXPECT_THAT(measured({step_lines(0, 5, 2.1), step_lines(0, 5, 2.9)}).warnings, IsEmpty());
}

TEST(Hosts, OneThatStopsShortSetsTheStepsUnlessAnotherTookOver) {
  const std::string whole = step_lines(0, 9, 1);
  EXPECT_THAT(steps_in(measured({whole, step_lines(0, 2, 1)})), ElementsAre(3));
  EXPECT_EQ(measured({step_lines(0, 2, 1), whole}).trainings.at(0).last_step.file, "host-0.log");
  EXPECT_THAT(steps_in(measured({whole, step_lines(0, 8, 1), "silent\n"})), ElementsAre(10));
  EXPECT_THAT(steps_in(measured({step_lines(0, 5, 1), step_lines(4, 9, 1)})), ElementsAre(10));
  EXPECT_THAT(steps_in(measured({step_lines(0, 14, 1), step_line(0, 1) + step_line(10, 1)})), ElementsAre(15));
}

TEST(Hosts, ProgressFollowsTheFeed) {
  MetricCollector collector({});
  collector.feed(0, "a", step_lines(0, 4, 2) + "completed step: 5, sec");
  collector.feed(1, "b", step_lines(0, 1, 3));
  EXPECT_EQ(collector.progress().step_lines, 7);
  EXPECT_EQ(collector.progress().steps, 5);
  EXPECT_EQ(collector.progress().loss, 2);
  EXPECT_EQ(collector.finish().first_step->citation.file, "a");
}

TEST(Hosts, GiveTheSameResultInAnyInterleaving) {
  testing::check_property(
      [] {
        std::vector<std::string> logs(3);
        for (int host = 0; std::string & log : logs) {
          for (int stretch = 0; stretch < 3; ++stretch) {
            const int first = stretch == 0 ? 0 : *rc::gen::inRange(0, 6);
            log += step_lines(first, first + *rc::gen::inRange(1, 6), 10 * host + stretch);
          }
          ++host;
        }
        MetricCollector collector({});
        for (std::vector<std::string> rest = logs; rest != std::vector<std::string>(3);) {
          const int host = *rc::gen::resize(100, rc::gen::inRange(0, 3));
          const size_t size = *rc::gen::resize(100, rc::gen::inRange<size_t>(1, 200));
          collector.feed(host, fmt::format("host-{}.log", host), rest[host].substr(0, size));
          rest[host].erase(0, size);
        }
        const Measurements mixed = collector.finish();
        const Measurements orderly = measured(logs);
        RC_ASSERT(steps_in(mixed) == steps_in(orderly));
        for (const char* name : {"loss", "loss#2", "loss#3"})
          RC_ASSERT(points_in(mixed, name) == points_in(orderly, name));
      },
      50);
}

TEST(Series, HoldsEachStepOnceInOrder) {
  testing::check_property(
      [] {
        Series series;
        std::set<int64_t> expected;
        for (int run = 0; run < 6; ++run) {
          const auto start = *rc::gen::resize(100, rc::gen::inRange<int64_t>(0, 3000));
          const auto stride = *rc::gen::element<int64_t>(-2, 1, 3);
          for (int64_t step = start; step != start + 600 * stride; step += stride) {
            RC_ASSERT(series.slot_for({.step = step}).fresh == expected.insert(step).second);
          }
        }
        std::vector<int64_t> steps;
        series.drain([&](const Sample& sample) { steps.push_back(sample.step); });
        RC_ASSERT(std::ranges::equal(steps, expected));
      },
      8);
}

TEST(Series, ThinningKeepsTheCountAndTheExtremes) {
  Series series;
  for (int64_t step = 0; step < 20000; ++step) {
    for (int host = 0; host < 2; ++host) series.slot_for({.step = step, .value = static_cast<double>(step)});
    if (series.size() > 2000) series.thin();
  }
  EXPECT_LE(series.size(), 2000U);
  EXPECT_EQ(static_cast<int64_t>(series.size()) + series.left_out(), 20000);
  EXPECT_GE(series.highest_left_out()->value, 19998);
}

class OutputFolder : public ::testing::Test {
 protected:
  void put_events(const std::string& name, const std::string& tag, int first, int last, float value, double time = 0) {
    std::string file;
    for (int step = first; step <= last; ++step) file += testing::scalar_record(tag, step, value, time + step);
    make_folders((folder_.path() / name).parent_path());
    write_file(folder_.path() / name, file);
  }

  Measurements with_files(const std::map<std::string, std::string>& files, const std::string& log = "") {
    const TempFolder output;
    for (const auto& [name, text] : files) write_file(output.path() / name, text);
    MetricCollector collector({});
    collector.feed(0, "host-0.log", log);
    collector.read_folder(output.path(), "host-0", 0, {});
    return collector.finish();
  }

  Measurements with_log(const std::string& log, const FileSelection& filter = {}, const MetricOptions& options = {}) {
    MetricCollector collector(options);
    collector.feed(0, "host-0.log", log);
    collector.read_folder(folder_.path(), "shared", std::nullopt, filter);
    return collector.finish();
  }

  TempFolder folder_;
};

TEST_F(OutputFolder, AStepInALogAndAFileCountsOnceWithTheFilesDigits) {
  put_events("events.out.tfevents.1.a", "learning/loss", 0, 1, 2.03125);
  EXPECT_EQ(points_in(with_log(step_lines(0, 2, 2.031)), "loss"), "0=2.03125 1=2.03125 2=2.031");
}

TEST_F(OutputFolder, AGoodLogDoesNotHideAFileThatIsFarWorse) {
  put_events("events.out.tfevents.1.a", "learning/loss", 0, 1, 9);
  const Measurements worse = with_log(step_lines(0, 1, 2));
  EXPECT_EQ(points_in(worse, "loss"), "0=9 1=9");
  EXPECT_EQ(metric_in(worse, "loss").source.file, "shared/events.out.tfevents.1.a");
  EXPECT_THAT(worse.warnings, ElementsAre(HasSubstr("files disagree on loss: at step 1 it is 2 in host-0.log and 9")));
  const Measurements better = with_log(step_lines(0, 1, 30));
  EXPECT_EQ(points_in(better, "loss"), "0=30 1=30");
  EXPECT_EQ(better.warnings.size(), 1U);
  EXPECT_THAT(with_log(step_lines(0, 1, 8)).warnings, IsEmpty());
}

TEST_F(OutputFolder, AnEarlierAttemptsFileIsNoTrainingOfThisOne) {
  put_events("events.out.tfevents.1.a", "learning/loss", 0, 3, 7);
  put_events("events.out.tfevents.2.b", "learning/loss", 0, 1, 2, 100);
  const Measurements result = with_log(step_lines(0, 1, 2));
  EXPECT_THAT(steps_in(result), ElementsAre(2));
  EXPECT_EQ(points_in(result, "loss"), "0=2 1=2");
  EXPECT_THAT(steps_in(with_log("")), ElementsAre(4, 2));
}

TEST_F(OutputFolder, AFileAddsOnlyTheStepsThatALogWouldNotShow) {
  put_events("events.out.tfevents.1.a", "lm loss", 1, 25, 2);
  EXPECT_THAT(steps_in(with_log(megatron_line(10) + megatron_line(20))), ElementsAre(25));
  EXPECT_THAT(steps_in(with_log(megatron_line(1) + megatron_line(2))), ElementsAre(2));
}

TEST_F(OutputFolder, FilesThatDifferAreSeparateTrainings) {
  const std::string small = step_lines(0, 4, 2);
  const std::string large = step_lines(0, 1, 2, 10);
  const Measurements result = with_files({{"small.log", small}, {"large.log", large}, {"z-copy.log", large}});
  EXPECT_THAT(steps_in(result), ElementsAre(2, 5));
  EXPECT_EQ(metric_in(result, "step_time").value, 10);
  EXPECT_EQ(metric_in(result, "step_time#2").value, 1);
  EXPECT_THAT(steps_in(with_files({{"a.log", step_lines(3, 4, 7)},
                                   {"a.log.1", step_lines(0, 2, 7)},
                                   {"b.log", step_lines(5, 6, 2)},
                                   {"b.log.1", small}})),
              ElementsAre(5, 7));
}

TEST_F(OutputFolder, SeparateFilesAreMatchedToTheLogsTrainingsByTheirLoss) {
  const std::string small = step_lines(0, 4, 2);
  const std::string large = step_lines(0, 1, 7);
  const Measurements both = with_files({{"small.log", small}, {"large.log", large}}, small + large);
  EXPECT_THAT(steps_in(both), ElementsAre(5, 2));
  EXPECT_EQ(points_in(both, "loss#2"), "0=7 1=7");
  const Measurements one = with_files({{"small.log", small}, {"large.log", large}}, small);
  EXPECT_THAT(steps_in(one), ElementsAre(5, 2));
  EXPECT_THAT(one.warnings, IsEmpty());
}

TEST_F(OutputFolder, OneTrainingMayFillSeveralFiles) {
  const auto losses = [&](const std::map<std::string, std::string>& files) {
    const Measurements result = with_files(files);
    EXPECT_EQ(result.trainings.size(), 1U);
    return points_in(result, "loss");
  };
  const auto json = [](int step, double loss) { return fmt::format("{{\"step\": {}, \"loss\": {}}}\n", step, loss); };
  EXPECT_EQ(losses({{"start.log", step_lines(0, 3, 5)}, {"resumed.log", step_lines(2, 4, 4)}}), "0=5 1=5 2=4 3=4 4=4");
  EXPECT_EQ(losses({{"rank0.log", step_lines(0, 1, 3)}, {"rank1.log", step_lines(0, 1, 2)}}), "0=3 1=3");
  EXPECT_EQ(losses({{"train.log", step_line(1, 2.032)}, {"m.jsonl", json(1, 2.03175)}}), "1=2.03175");
  EXPECT_EQ(losses({{"train.jsonl", json(1, 3) + json(2, 2)}, {"val.jsonl", json(1, 8)}}), "1=3 2=2");
}

// Events reach the ledger by a quicker way than lines do.
TEST_F(OutputFolder, EventsGiveWhatTheSameLinesGive) {
  testing::check_property(
      [&] {
        std::string log;
        std::string events;
        for (int stretch = 0; stretch < 4; ++stretch) {
          const int first = *rc::gen::element(0, 0, 5, 12, 700);
          const int count = *rc::gen::element(1, 3, 9, 30, 600);
          const int not_finite = *rc::gen::element(-1, -1, 7, 20);
          for (int step = first; step < first + count; ++step) {
            const float loss = step == not_finite ? NAN : static_cast<float>(step % 7 + stretch);
            log += step_line(step, loss);
            events += testing::scalar_record("learning/loss", step, loss);
          }
        }
        write_file(folder_.path() / "events.out.tfevents.1.a", events);
        const Measurements expected = measured({log});
        const Measurements found = with_log("");
        RC_ASSERT(steps_in(found) == steps_in(expected));
        RC_ASSERT(found.non_finite_loss.has_value() == expected.non_finite_loss.has_value());
        for (const char* name : {"loss", "loss#2", "loss#3"})
          RC_ASSERT(points_in(found, name) == points_in(expected, name));
      },
      30);
}

TEST_F(OutputFolder, FilesWrittenAtOnceArePeers) {
  put_events("events.out.tfevents.1.a", "loss", 1, 3, 2);
  put_events("events.out.tfevents.1.b", "loss", 1, 3, 2);
  EXPECT_THAT(steps_in(with_log("")), ElementsAre(3));
}

TEST_F(OutputFolder, ARestartMayLandOnAnotherMachine) {
  put_events("events.out.tfevents.1.node9", "loss", 1, 5, 7);
  put_events("events.out.tfevents.2.node3", "loss", 2, 3, 2, 100);
  EXPECT_EQ(points_in(with_log(""), "loss"), "1=7 2=2 3=2");
}

TEST_F(OutputFolder, AnEvaluationsLossIsNotTheTrainings) {
  put_events("train_train/events.out.tfevents.1.a", "loss", 1, 2, 2);
  put_events("validation/events.out.tfevents.2.a", "loss", 1, 1, NAN);
  const Measurements result = with_log("");
  EXPECT_EQ(points_in(result, "loss"), "1=2 2=2");
  EXPECT_EQ(points_in(result, "validation/loss"), "1=nan");
  EXPECT_FALSE(result.non_finite_loss);
}

TEST_F(OutputFolder, HonoursTheFilter) {
  put_events("tb/events.out.tfevents.1.a", "loss", 1, 1, NAN);
  EXPECT_EQ(with_log("", {.include = {"tb"}}).non_finite_loss->citation.file, "shared/tb/events.out.tfevents.1.a");
  EXPECT_TRUE(with_log("", {.include = {"*.xml"}}).non_finite_loss);
  EXPECT_THAT(with_log("", {.exclude = {"tb/"}}).metrics, IsEmpty());
}

}  // namespace
}  // namespace shakedown::evidence::metrics_test
