#include "../metrics/helpers.h"
#include "base/error.h"
#include "evidence/events/stamps.h"
#include "evidence/metrics/formats.h"

namespace shakedown::evidence::metrics_test {
namespace {

// As "save 10 2.5s stored".
std::vector<std::string> checkpoints_of(const std::string& log, const MetricOptions& options = {}) {
  std::vector<std::string> texts;
  for (const CheckpointEvent& event : measured({log}, options).checkpoints) {
    texts.emplace_back(fmt::format("{} {}{}{}", event.kind == CheckpointEvent::Kind::save ? "save" : "restore",
                                   event.step ? std::to_string(*event.step) : "?",
                                   event.seconds ? fmt::format(" {}s", *event.seconds) : "",
                                   event.stored ? " stored" : ""));
  }
  return texts;
}

std::string orbax_save(int step, const std::string& directory = "/c") {
  return fmt::format(
      "[process=0] Saving checkpoint at step {0}\n{{'step': {0}, 'event_type': 'save', 'directory': '{1}', "
      "'synchronous': False, 'checkpointer_blocking_duration_secs': 1.0, "
      "'checkpoint_manager_blocking_duration_secs': 1.5}}\nStarted an asynchronous checkpoint save for step {0}\n",
      step, directory);
}

TEST(Events, EachBuiltInRuleIsTheFirstToReadItsExample) {
  const auto catalogue = catalogue_for({});
  for (const EventRule& rule : catalogue->events) {
    const auto reads_it = [&](const EventRule& each) { return parse_event(each, rule.example).has_value(); };
    ASSERT_TRUE(reads_it(rule)) << rule.example;
    EXPECT_EQ(&*std::ranges::find_if(catalogue->events, reads_it), &rule) << rule.example;
    const CheckpointEvent event = *parse_event(rule, rule.example);
    EXPECT_EQ(event.step.value_or(10), 10) << rule.example;
    EXPECT_EQ(event.seconds.value_or(2.5), 2.5) << rule.example;
  }
}

// With the eight that every search has, and two for a suite's patterns, these stay below 54, where it gets slower.
TEST(Events, TheBuiltInFormatsLeaveTheSearchFast) {
  const auto catalogue = catalogue_for({});
  EXPECT_LE(catalogue->rule_of_literal.size() + catalogue->event_literals, 43);
}

TEST(Events, TheLinesOfOneSaveAreOneEventWhichIsStoredOnlyOnceALineSaysSo) {
  const std::string log = orbax_save(10) + step_line(10, 2) +
                          "Finished saving checkpoint (finalized tmp dir) to `/c/10`.\n"
                          "[process=0] [async] Finished save (blocking + background) in 9.00 seconds @ /c/10\n" +
                          orbax_save(20) + step_line(20, 2) + "[process=0] Saving checkpoint at step 30\n";
  EXPECT_THAT(checkpoints_of(log), ElementsAre("save 10 1.5s stored", "save 20 1.5s"));
}

TEST(Events, TwoTiersAndASaveAfterARestartAreEventsOfTheirOwn) {
  EXPECT_THAT(checkpoints_of(orbax_save(10, "/local") + orbax_save(10, "gs://b")),
              ElementsAre("save 10 1.5s", "save 10 1.5s"));
  const std::string restore =
      "restoring from this run's directory step 5\n[process=0] [sync] Finished load in 0.15 seconds @ /c/5\n"
      "{'step': np.int32(5), 'event_type': 'restore', 'directory': '/c', 'checkpoint_manager_duration_secs': 0.2}\n";
  const std::string log = step_line(9, 2) + orbax_save(10) + restore + step_line(6, 2) + orbax_save(10);
  EXPECT_THAT(checkpoints_of(log), ElementsAre("save 10 1.5s", "restore 5 0.2s", "save 10 1.5s"));
  const CheckpointEvent event = measured({log}).checkpoints.at(1);
  EXPECT_EQ(std::tuple(event.step_before, event.step_after, event.citation.line), std::tuple(9, 6, 7));
}

TEST(Events, ARestoreThatWasOnlyAnnouncedCountsOnceAStepFollows) {
  const std::string announced = "restoring from this run's directory step 5\n";
  EXPECT_THAT(checkpoints_of(announced + "Traceback (most recent call last):\n"), IsEmpty());
  EXPECT_THAT(checkpoints_of(announced + step_line(6, 2)), ElementsAre("restore 5"));
}

TEST(Events, MegatronsTimersAndTorchtitansSteplessLines) {
  EXPECT_THAT(checkpoints_of("  successfully loaded checkpoint from /c [ t 1/1, p 1/1 ] at iteration 50\n"
                             "    load-checkpoint ......: (900.00, 1250.00)\n"
                             "saving checkpoint at iteration      60 to /c in torch_dist format\n"
                             "  successfully saved checkpoint from iteration      60 to /c [ t 1/1, p 1/1 ]\n"
                             "    save-checkpoint ......: (10.00, 500.00)\n"),
              ElementsAre("restore 50 1.25s", "save 60 0.5s stored"));
  EXPECT_THAT(
      checkpoints_of("Loading the checkpoint from /c/step-250.\nFinished loading the checkpoint in 6.50 seconds.\n"
                     "Finished saving the checkpoint in 1.00 seconds.\n"
                     "Finished saving the checkpoint in 2.00 seconds.\n"),
      ElementsAre("restore 250 6.5s", "save ? 1s", "save ? 2s"));
}

TEST(Events, WhatAShellEchoesAndACutLineAreNone) {
  EXPECT_THAT(checkpoints_of("+ grep 'Saved a checkpoint at step 5' log\nSaved a checkpoint at step 1"), IsEmpty());
}

TEST(Events, ASuiteAddsItsOwnAndIsToldWhatIsWrong) {
  const MetricOptions options{.formats =
                                  R"([{name: a, events: [{kind: save, match: kept, pattern: 'kept (?P<step>\d+)'}]}])"};
  EXPECT_THAT(checkpoints_of("kept 7\n", options), ElementsAre("save 7"));
  for (const char* event : {"{kind: safe, match: a}", "{kind: save}", "{kind: save, match: a, pattern: '(?P<stp>1)'}",
                            "{kind: save, match: a, pattern: '('}", "{kind: save, match: a, phase: x}"}) {
    EXPECT_THROW(check_formats(yaml::parse(fmt::format("[{{name: a, events: [{}]}}]", event), "s.yaml")), InputError);
  }
}

TEST(Stamps, EachFormGivesTheSameMoment) {
  constexpr double kMoment = 1773044105.5;
  StampReader stamps;
  for (const char* text :
       {"2026-03-09T08:15:05.500000000Z", "2026-03-09T09:15:05.5+01:00", "2026-03-09 03:15:05.5-0500 x",
        "[titan] 2026-03-09 08:15:05,500 - root", " [2026-03-09 08:15:05.5] iteration", "03/09/2026 08:15:05.5 - INFO",
        "[NeMo I 2026-03-09 08:15:05.5 nemo:1]", "2026-03-09, 08:15:05.5 UTC", "INFO 03-09 08:15:05.5",
        "I20260309 08:15:05.5 1 a.cc:1]", "I0309 08:15:05.500000 1 a.py:1]"}) {
    EXPECT_NEAR(stamps.read(text).value_or(0), kMoment, 1e-3) << text;
  }
  for (const char* text : {"", "08:15:05.5 [I] step", "built on 2026-03-09 08:15:05", "2026-13-09 08:15:05",
                           "eta: 1234 08:15:05", "2026-03-09 08:15"}) {
    EXPECT_FALSE(stamps.read(text)) << text;
  }
}

TEST(Stamps, OneWithoutAYearCarriesOnIntoTheNext) {
  StampReader stamps;
  const double before = *stamps.read("I1231 23:59:59.0 a");
  EXPECT_NEAR(*stamps.read("I0101 00:00:01.0 a") - before, 2, 1e-3);
}

TEST(Evaluations, ALastLossThatIsNotFiniteIsSeenBesideAKnownFormat) {
  for (const char* line : {"val_loss: nan\n", "eval metrics after step: 3, loss=nan, total_weights=8\n",
                           "step 3 | validation loss NaN\n"}) {
    const auto found = measured({step_lines(0, 3, 2) + line}).non_finite_loss;
    EXPECT_EQ(found ? found->citation.line : 0, 5) << line;
  }
  EXPECT_FALSE(
      measured({step_line(0, 2) + "val_loss: nan\n" + step_lines(1, 2000, 2) + "a\nval_loss: 2.5\n"}).non_finite_loss);
  EXPECT_FALSE(measured({"best_val_loss: inf\n" + step_lines(0, 3, 2) + "grad_norm: nan\n"}).non_finite_loss);
}

TEST(Mfu, TorchtitansIsAShareUnlessTheBoundIsInPercent) {
  const std::string log = "step: 10  loss:  8.7  memory: 61.20GiB(77.41%)  tps: 18,114  mfu: 35.98%\n";
  EXPECT_EQ(metric_in(measured({log}, {.expect = {{"mfu", {.min = 0.4}}}}), "mfu").value, 0.3598);
  EXPECT_EQ(metric_in(measured({log}, {.expect = {{"mfu", {.min = 30}}}}), "mfu").value, 35.98);
}

}  // namespace
}  // namespace shakedown::evidence::metrics_test
