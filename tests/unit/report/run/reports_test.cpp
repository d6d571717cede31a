#include "report/run/reports.h"

#include <gmock/gmock.h>

#include <cmath>

#include "base/escape.h"
#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "model/green.h"
#include "report/run/wording.h"
#include "report/status.h"
#include "support/runs.h"

namespace shakedown::report {
namespace {

using shakedown::testing::add_job;
using shakedown::testing::fail_job;
using shakedown::testing::write_host_log;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

size_t occurrences(std::string_view text, std::string_view part) {
  return (text.size() - replace_all(text, part, "").size()) / part.size();
}

class RunReports : public ::testing::Test {
 protected:
  template <typename Writer>
  std::string written(Writer writer) const {
    std::string text;
    writer(run, [&](std::string_view part) { text += part; });
    return text;
  }
  std::string summary() const { return run_summary(run, {}); }
  std::string junit() const { return written(write_run_junit); }
  std::string page() const { return written(write_run_html); }
  Json json() const {
    return Json::parse(written([](const RunRecord& each, const Sink& sink) { write_run_json(each, sink); }));
  }

  TempFolder folder;
  RunRecord run = shakedown::testing::empty_run(folder.path());
};

TEST_F(RunReports, LaysTestsOutAgainstTheirAxes) {
  for (const char* stack : {"old", "new"}) {
    for (const char* hosts : {"1", "2"}) add_job(run, "train", {{"stack", stack}, {"hosts", hosts}});
  }
  fail_job(run.jobs.back(), Cause::device_oom);
  for (const char* stack : {"old", "new"}) add_job(run, "unit", {{"stack", stack}});
  EXPECT_THAT(summary(), AllOf(HasSubstr("                stack=old     stack=new\n"
                                         "train  hosts=1  ✓ passed 12s  ✓ passed 12s\n"
                                         "       hosts=2  ✓ passed 12s  ✗ failed device-oom\n"
                                         "unit            ✓ passed 12s  ✓ passed 12s\n"),
                               HasSubstr("✗ Run 7 failed: 1 failed, 5 passed in 1m05s")));
  EXPECT_THAT(run_summary(run, {.columns = 48}), HasSubstr("stack=new, hosts=2  ✗ failed"));
}

TEST_F(RunReports, FoldsALargeMatrixAndKeepsItsFailure) {
  for (int i = 0; i < 2000; ++i) add_job(run, "sweep", {{"seed", std::to_string(i / 2)}, {"stack", i % 2 ? "b" : "a"}});
  fail_job(run.jobs[1501], Cause::assertion);
  const std::string text = summary();
  EXPECT_THAT(text, AllOf(HasSubstr("seed=(1000 values)  ✓ 1000 passed  ✗ 1 failed, 999 passed"),
                          HasSubstr("--job 'sweep[seed=750,stack=b]'")));
  EXPECT_LT(split_lines(text).size(), 20);
}

TEST_F(RunReports, DropsTheRowsThatPassedFirst) {
  for (int i = 0; i < 500; ++i) add_job(run, fmt::format("test-{}", i));
  fail_job(run.jobs.back(), Cause::assertion);
  EXPECT_THAT(summary(), AllOf(HasSubstr("test-499  ✗ failed"), HasSubstr("in other rows: 440 passed")));
}

TEST_F(RunReports, ShowsFailuresThatDifferOnlyInTheClockOnce) {
  fail_job(add_job(run, "a"), Cause::exception, "E0105 04:00:01.123456 811 main.py:3] no data");
  fail_job(add_job(run, "b"), Cause::exception, "E0105 04:10:59.000001 90 main.py:3] no data");
  fail_job(add_job(run, "c"), Cause::expectation, "loss is 9.7");
  fail_job(add_job(run, "d"), Cause::expectation, "loss is 97");
  const std::string text = summary();
  EXPECT_EQ(occurrences(text, "no data"), 1);
  EXPECT_THAT(text, AllOf(HasSubstr("likewise  b\n"), HasSubstr("loss is 9.7"), HasSubstr("loss is 97")));
}

TEST_F(RunReports, SaysWhatTheBrokenJobsHaveInCommon) {
  for (const char* test : {"a", "b"}) {
    add_job(run, test, {{"stack", "stable"}});
    fail_job(add_job(run, test, {{"stack", "nightly"}}), Cause::exception).changed = {
        {ChangeKind::package, "jax", "1", "2"}};
  }
  for (const std::string& text : {summary(), run_markdown(run), page()}) {
    EXPECT_THAT(text,
                HasSubstr("2 jobs broke, all on stack nightly, none on stable. Changed for all of them: package jax"));
  }
}

TEST_F(RunReports, SeesNoPatternInTestsThatBrokeEverywhere) {
  add_job(run, "fine");
  for (const char* test : {"a", "b", "c"}) {
    for (const char* n : {"1", "2"}) fail_job(add_job(run, test, {{"n", n}}), Cause::exception);
  }
  EXPECT_THAT(summary(), Not(HasSubstr("jobs broke")));
}

TEST_F(RunReports, ShowsTheSkippedJobsOfATestOnce) {
  for (const char* n : {"1", "2"}) {
    JobRecord& job = add_job(run, "later", {{"n", n}});
    job.verdict = Verdict::skipped;
    job.reason = fmt::format("needs first[n={}]", n);
  }
  EXPECT_THAT(summary(), HasSubstr("reason    needs first[n=1]\n  likewise  later[n=2]\n"));
}

TEST_F(RunReports, EvidenceWithNoLineLeadsToTheEndOfItsLog) {
  write_host_log(fail_job(add_job(run, "a"), Cause::hang, "no progress", 0), "last words\n");
  EXPECT_THAT(page(), AllOf(HasSubstr(R"(href="#job-1-attempt-1-host-0.log-0")"),
                            HasSubstr(R"(last words</span><i id="job-1-attempt-1-host-0.log-0">)")));
}

TEST_F(RunReports, EveryViewSaysWhatThereIsToKnow) {
  JobRecord& job = fail_job(add_job(run, "unit"), Cause::assertion, "shapes differ");
  job.test_cases = {{"older", TestOutcome::failed, 1, "was broken"},
                    {"newer", TestOutcome::error, 1, "just broke", true},
                    {"wobbly", TestOutcome::passed, 1, "", false, true}};
  job.warnings = {"a record is damaged"};
  job.provenance.changed_during_job = {{ChangeKind::package, "numpy", "2.1", "1.26"}};
  job.spec.owner = "perf-team";
  JobRecord& slow = add_job(run, "train");
  slow.verdict = Verdict::regressed;
  slow.metrics = {{{.name = "step_time", .value = 1.5, .count = 9}, 1.2}};
  slow.changed = {{ChangeKind::env, "PROTOCOL", "SENDRECV", std::nullopt}};
  slow.diff =
      comparison_record(Json::parse(R"({"verdict": "different", "hlo": {"verdict": "same"}, "profile": null})"));
  slow.quarantined = true;
  slow.spec.checks.quarantine = {"bad link", *parse_date("2027-02-01")};
  const std::string details = job_detail(run, run.jobs[0], {}) + job_detail(run, run.jobs[1], {});
  for (const std::string& text : {summary(), run_markdown(run), page(), details}) {
    for (const char* part :
         {"assertion on host 0, blame: workload", "host-0.log:1", "shapes differ", "Try a smaller batch.", "perf-team",
          "newer (newly failing): just broke", "older: was broken", "wobbly", "a record is damaged",
          "numpy: 2.1 → 1.26", "regressed in quarantine", "until 2027-02-01: bad link",
          "step_time: 1.2 s → 1.5 s (+25.0%)", "env PROTOCOL: SENDRECV → (unset)", "different (hlo: same)",
          "--job unit"}) {
      EXPECT_THAT(text, HasSubstr(part));
    }
  }
}

TEST_F(RunReports, TheRerunCommandNamesOnlyWhatIsNotTheDefault) {
  const JobRecord& job = add_job(run, "t", {{"a", "1"}});
  run.suite = fs::current_path() / "shakedown.yaml";
  run.home = fs::current_path() / ".shakedown";
  EXPECT_EQ(RerunCommand(run).of(job), "shakedown run --job 't[a=1]'");
  run.suite = fs::current_path() / "ci/nightly.yaml";
  run.vars = {{"size", "big"}};
  EXPECT_EQ(RerunCommand(run).of(job), "shakedown run ci/nightly.yaml --job 't[a=1]' --var size=big --home .shakedown");
}

TEST_F(RunReports, AShellReadsTheRerunCommandBackExactly) {
  const std::string value = "it's $(x) `y`\n\t\x1b[31m\\ é";
  run.vars = {{"v", value}};
  const std::string command = printable_line(RerunCommand(run).of(add_job(run, "t", {{"a", "\"it's  b\""}})), 9999);
  const auto result = run_program({{"bash", "-c", R"(shakedown() { printf '%s|' "${@:3}"; }; )" + command}});
  EXPECT_EQ(result.out, "--job|t[a=\"it's  b\"]|--var|v=" + value + "|");
}

TEST_F(RunReports, JsonHasTheDocumentedShape) {
  JobRecord& job = fail_job(add_job(run, "train", {{"hosts", "2", true}}), Cause::non_finite_loss, "loss: \xff");
  job.metrics = {{{.name = "loss", .value = NAN, .count = 15}, 2.5}};
  job.provenance.packages = std::make_shared<Packages>(Packages{{"jax", "0.7.2"}});
  add_job(run, "later").verdict.reset();
  const Json all = json();
  EXPECT_EQ(all["run"], 7);
  EXPECT_EQ(all["report"], (run.folder / "report.html").native());
  const Json expected = Json::parse(R"({"id": 1, "name": "train[hosts=2]", "test": "train", "matrix": {"hosts": 2},
    "verdict": "failed", "attempts": 1, "diff": null, "changed": [],
    "failure": {"blame": "workload", "cause": "non-finite-loss", "host": 0, "rank": null,
                "hint": "Try a smaller batch.", "evidence": [{"file": "host-0.log", "line": 1, "text": "loss: \ufffd"}]},
    "metrics": {"loss": {"value": "nan", "count": 15, "baseline": 2.5}}})");
  for (const auto& [key, value] : expected.items()) EXPECT_EQ(all["jobs"][0].at(key), value) << key;
  EXPECT_TRUE(all["jobs"][1].at("verdict").is_null());
  EXPECT_FALSE(all["jobs"][0]["ran_on"].contains("packages"));
  EXPECT_EQ(job_json(run, run.jobs[0], true)["ran_on"]["packages"]["jax"], "0.7.2");
}

TEST_F(RunReports, JunitTellsFailuresFromInfrastructureAndQuarantine) {
  add_job(run, "good");
  fail_job(add_job(run, "excused"), Cause::assertion).quarantined = true;
  EXPECT_THAT(junit(), HasSubstr(R"(tests="2" failures="0" errors="0" skipped="1")"));
  add_job(run, "waiting").verdict = Verdict::skipped;
  EXPECT_THAT(junit(), HasSubstr(R"(tests="3" failures="0" errors="1" skipped="1")"));
  fail_job(add_job(run, "bad"), Cause::assertion);
  fail_job(add_job(run, "unlucky"), Cause::preempted);
  add_job(run, "stopped").verdict = Verdict::cancelled;
  EXPECT_THAT(junit(),
              AllOf(HasSubstr(R"(tests="6" failures="1" errors="2" skipped="2")"),
                    HasSubstr(R"(<error message="infra: preempted on host 0, blame: infra" type="preempted">)")));
}

TEST_F(RunReports, JunitIsNeverGreenForAnUndecidedRun) {
  fail_job(add_job(run, "excused"), Cause::assertion).quarantined = true;
  EXPECT_THAT(junit(), HasSubstr(R"(tests="1" failures="0" errors="1" skipped="0")"));
  add_job(run, "compared").diff = comparison_record(Json::parse(R"({"verdict": "unknown"})"));
  EXPECT_THAT(junit(), HasSubstr(R"(tests="2" failures="0" errors="1" skipped="1")"));
}

TEST_F(RunReports, NoViewShowsAJobAsGreenWhileItsComparisonIsUnknown) {
  add_job(run, "compared").diff = comparison_record(Json::parse(R"({"verdict": "unknown", "reason": "no loss"})"));
  const Terminal coloured{.colour = true};
  for (const std::string& text : {run_summary(run, coloured), job_detail(run, run.jobs[0], coloured),
                                  status_table(run, false, run.started, coloured), run_markdown(run), page()}) {
    EXPECT_THAT(text, AllOf(HasSubstr("undecided"), Not(HasSubstr("✓")), Not(HasSubstr("\x1b[32m"))));
  }
  EXPECT_THAT(summary(), AllOf(HasSubstr("! compared passed, but its comparison is undecided"), HasSubstr("no loss"),
                               HasSubstr("--job compared"), HasSubstr("Run 7 undecided: 1 undecided in")));
  EXPECT_THAT(junit(), HasSubstr(R"(<error message="passed, but its comparison is undecided" type="undecided">)"));
  EXPECT_EQ(json()["jobs"][0]["verdict"], "passed");
}

TEST_F(RunReports, QuarantineDoesNotMakeAnUndecidedJobGreen) {
  add_job(run, "compared").diff = comparison_record(Json::parse(R"({"verdict": "unknown"})"));
  run.jobs[0].quarantined = true;
  EXPECT_THAT(summary(), AllOf(HasSubstr("! quarantined undecided"), HasSubstr("Run 7 undecided: 1 quarantined")));
  add_job(run, "good");
  EXPECT_THAT(summary(), HasSubstr("Run 7 passed: 1 quarantined, 1 passed"));
  EXPECT_THAT(junit(), HasSubstr(R"(tests="2" failures="0" errors="0" skipped="1")"));
}

TEST(JobStates, OnlyAGreenJobIsPassed) {
  using enum Sameness;
  for (const std::string_view word : words_of(Verdict())) {
    const std::optional<Verdict> verdict = enum_named<Verdict>(word);
    EXPECT_EQ(name_of(state_of(verdict, false, std::nullopt)), word);
    for (const Sameness comparison : {same, equivalent, unknown, different}) {
      for (const bool quarantined : {false, true})
        EXPECT_EQ(state_of(verdict, quarantined, comparison) == JobState::passed, is_green(verdict, comparison));
    }
  }
}

TEST_F(RunReports, ARunThatHasNotPassedNeverSaysSo) {
  add_job(run, "a");
  add_job(run, "b").verdict.reset();
  EXPECT_THAT(summary(), HasSubstr("Run 7 unfinished: 1 unfinished, 1 passed"));
  fail_job(run.jobs.back(), Cause::preempted);
  EXPECT_THAT(summary(), HasSubstr("Run 7 undecided: 1 infra, 1 passed"));
  run.jobs.clear();
  EXPECT_EQ(json()["outcome"], "undecided");
}

TEST_F(RunReports, MarkdownFitsItsLimitWithEveryBlockClosed) {
  for (int i = 0; i < 60; ++i)
    fail_job(add_job(run, fmt::format("t{}", i)), Cause::exception, std::string(900 + i, 'x'));
  for (const size_t limit : {size_t{10}, size_t{200}, size_t{9000}, kStepSummaryBytes}) {
    const std::string text = run_markdown(run, limit);
    EXPECT_LE(text.size(), limit);
    EXPECT_EQ(occurrences(text, "```"), 2 * occurrences(text, "```text"));
    EXPECT_EQ(contains(text, "60 failed"), limit > 10);
  }
  EXPECT_THAT(run_markdown(run), HasSubstr("Not shown: 10 failed (exception)."));
}

TEST_F(RunReports, ThePageLinksEvidenceOnlyToLinesThatItHolds) {
  write_host_log(fail_job(add_job(run, "a"), Cause::exception, "boom", 2), "fine\nboom\n");
  fail_job(add_job(run, "no-log"), Cause::assertion);
  EXPECT_THAT(page(), AllOf(HasSubstr(R"(href="#job-1-attempt-1-host-0.log-2")"),
                            HasSubstr(R"(id="job-1-attempt-1-host-0.log-2">boom<)"), Not(HasSubstr("#job-2-attempt")),
                            HasSubstr("attempt-1/host-0.log is not there")));
}

TEST_F(RunReports, ThePageHasABudgetForAllItsLogs) {
  std::string log;
  for (int i = 0; i < 1000; ++i) log += std::string(200, '"') + "\n";
  for (int i = 0; i < 24; ++i) write_host_log(fail_job(add_job(run, fmt::format("t{}", i)), Cause::exception), log);
  const std::string text = page();
  EXPECT_LT(text.size(), size_t{9} << 20);
  EXPECT_EQ(occurrences(text, R"(class="cited")"), 24);
}

TEST_F(RunReports, ThePageSaysWhenTwoStacksAreTheSame) {
  const auto install = [&](const char* name, const char* version) {
    JobRecord& job = add_job(run, "t", {{"stack", name}});
    job.spec.work.stack.name = name;
    job.provenance.packages = std::make_shared<Packages>(Packages{{"jax", version}, {"numpy", "2"}});
  };
  install("stable", "0.7.2");
  install("nightly", "0.7.2");
  EXPECT_THAT(page(), HasSubstr("These stacks have the same packages"));
  install("next", "0.8");
  EXPECT_THAT(page(),
              AllOf(HasSubstr("<td>jax</td><td>0.7.2</td><td>0.7.2</td><td>0.8</td>"), Not(HasSubstr("<td>numpy"))));
}

TEST_F(RunReports, TextFromOutsideStaysText) {
  const std::string text = "<script>\x1b]0;title\x07\xff";
  run.vars = {{text, text}};
  run.git = {"abc", text};
  for (const char* value : {"1", "2"}) {
    JobRecord& job = fail_job(add_job(run, text, {{text, text + value}}), Cause::exception, text);
    write_host_log(job, text);
    job.failure->hint = job.reason = job.spec.owner = job.spec.work.stack.name = text;
    job.failure->evidence.push_back({text, 1, text});
    job.warnings = job.spec.tags = {text};
    job.changed = {{ChangeKind::env, text, text, text}};
    job.test_cases = {{text, TestOutcome::failed, 1, text, true, true}};
    job.metrics = {{{.name = text}}, {{.name = "loss", .points = {{0, 1}, {1, 2}}}}};
    job.spec.checks.metrics[text] = {};
    job.provenance = {
        text,        text, {{text, text}}, {}, text,    std::make_shared<Packages>(Packages{{text, text + value}}),
        job.changed, text, text,           {}, run.git, {text},
        text};
  }
  for (const std::string& view :
       {summary(), job_detail(run, run.jobs[0], {}, true), run_markdown(run), junit(), page()}) {
    EXPECT_EQ(printable(view), view);
  }
  EXPECT_THAT(junit() + page(), Not(HasSubstr("<script")));
  EXPECT_EQ(json()["jobs"].size(), 2);
}

TEST_F(RunReports, WritesFourFilesAndNothingElse) {
  add_job(run, "a");
  EXPECT_THAT(summary(), Not(HasSubstr("Report:")));
  write_reports(run);
  EXPECT_EQ(std::distance(fs::directory_iterator(run.folder), {}), 4);
  EXPECT_EQ(read_file(run.folder / "report.html"), page());
  EXPECT_EQ(read_file(run.folder / "junit.xml"), junit());
  EXPECT_EQ(read_file(run.folder / "report.md"), run_markdown(run));
  EXPECT_EQ(Json::parse(read_file(run.folder / "report.json")), json());
  EXPECT_THAT(summary(), HasSubstr("runs/7/report.html\n"));
}

}  // namespace
}  // namespace shakedown::report
