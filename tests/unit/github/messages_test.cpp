#include <gmock/gmock.h>

#include "base/json.h"
#include "github/gate/comment.h"
#include "github/gate/shared_status.h"
#include "github/issues/announcements.h"
#include "support/runs.h"

namespace shakedown::github {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using Change = ProblemChange::Kind;

// Each job passes (none) or fails with this cause.
RunRecord run_of(const std::map<std::string, Cause>& jobs, const std::string& line = "boom") {
  RunRecord run = testing::empty_run("/suite");
  for (const auto& [name, cause] : jobs) {
    JobRecord& job = testing::add_job(run, name);
    if (cause != Cause::none) testing::fail_job(job, cause, line);
  }
  return run;
}

Notice notice_for(const RunRecord& run, Remarks held_back = {}) {
  return notice_of({.round = {.stage = Round::Stage::done, .runs = {7}, .held_back = std::move(held_back)}}, {run});
}

std::vector<Change> night(Problems& problems, const RunRecord& run) {
  std::vector<Change> kinds;
  for (const ProblemChange& change : record_run(problems, run)) kinds.push_back(change.kind);
  std::ranges::sort(kinds);
  return kinds;
}

TEST(Status, IsGreenOnlyIfEveryJobRanAndPassed) {
  RunRecord run = run_of({{"a", Cause::none}, {"b", Cause::none}});
  EXPECT_EQ(notice_for(run).state, "success");
  EXPECT_EQ(notice_for(run, {{"Not allowed", {"c"}}}).state, "error");
  run.jobs[1].diff = comparison_record(Json::parse(R"({"verdict": "unknown", "hlo": null})"));
  EXPECT_EQ(notice_for(run).state, "error");
  run.jobs[1].verdict = Verdict::cancelled;
  EXPECT_EQ(notice_for(run).state, "error");
  EXPECT_EQ(notice_of({.round = {.stage = Round::Stage::done}}, {}).state, "error");
}

TEST(Status, DoesNotBlameTheAuthorForTheInfrastructure) {
  const Notice lost = notice_for(run_of({{"a", Cause::none}, {"b", Cause::preempted}}));
  EXPECT_EQ(lost.state, "error");
  EXPECT_THAT(lost.comment, HasSubstr("not this pull request"));
  EXPECT_EQ(notice_for(run_of({{"a", Cause::assertion}, {"b", Cause::preempted}})).state, "failure");
}

TEST(Status, ARetestReplacesOnlyWhatItRan) {
  const RunRecord first = run_of({{"a", Cause::none}, {"b", Cause::preempted}, {"c", Cause::assertion}});
  EXPECT_EQ(notice_for(overlay({first, run_of({{"b", Cause::none}})})).description, "1 failed, 2 passed");
  EXPECT_EQ(notice_for(overlay({first, run_of({{"b", Cause::none}, {"c", Cause::none}})})).state, "success");
}

TEST(Status, OfASharedCommitIsTheWorstVerdictOfItsOpenPullRequests) {
  using enum Round::Stage;
  const std::vector<Claim> by_weight = {
      {6, true, done, {.state = "failure"}},    {5, true, done, {.state = "error"}},
      {4, true, running, {.state = "pending"}}, {3, true, done, {.state = "success"}},
      {2, true, waiting, {.state = "pending"}}, {1, true, dropped, {.state = "error"}}};
  for (size_t i = 0; i < by_weight.size(); ++i) {
    for (size_t j = i; j < by_weight.size(); ++j) {
      EXPECT_EQ(prevailing_claim({by_weight[i], by_weight[j]}, false).value().pull, by_weight[i].pull);
      EXPECT_EQ(prevailing_claim({by_weight[j], by_weight[i]}, false).value().pull, by_weight[i].pull);
    }
    EXPECT_EQ(prevailing_claim({by_weight[i]}, true).has_value(), i < 4);
  }
  const Claim closed{7, false, done, {.state = "failure"}};
  EXPECT_EQ(prevailing_claim({closed, by_weight[3]}, true).value().status.state, "success");
  EXPECT_FALSE(prevailing_claim({closed}, true));
}

TEST(Comment, FitsGitHubsLimitWhateverTheRun) {
  RunRecord run = run_of({});
  Remarks remarks;
  for (int i = 0; i < 300; ++i) {
    const std::string name = std::string(200, '@') + std::to_string(i);
    JobRecord& job = testing::fail_job(testing::add_job(run, name), Cause::expectation, name + name);
    job.diff = comparison_record(Json::parse(R"({"verdict": "different"})"));
    remarks[name] = {name, name, name, name};
  }
  const Round round{.stage = Round::Stage::done, .runs = {7}, .overruled = remarks, .held_back = remarks};
  const Notice notice = notice_of({.round = round}, {run, {}, {std::string(70'000, 'x')}});
  EXPECT_LE(notice.comment.size(), kMostBodyBytes);
  EXPECT_THAT(notice.comment, HasSubstr("300 failed"));
}

TEST(Problems, OneCauseIsOneProblemUntilItsLastJobRecovers) {
  Problems problems;
  const auto both = run_of({{"a", Cause::missing_module}, {"b", Cause::missing_module}, {"c", Cause::none}});
  EXPECT_THAT(night(problems, both), ElementsAre(Change::opened));
  EXPECT_THAT(night(problems, both), ElementsAre(Change::continued));
  EXPECT_THAT(night(problems, run_of({{"a", Cause::none}})), ElementsAre(Change::spread));
  EXPECT_THAT(night(problems, run_of({{"b", Cause::missing_module}}, "other words")), ElementsAre(Change::continued));
  EXPECT_THAT(night(problems, run_of({{"b", Cause::none}})), ElementsAre(Change::recovered));
  EXPECT_THAT(problems, IsEmpty());
}

TEST(Problems, DifferentCausesAreKeptApart) {
  Problems problems;
  night(problems, run_of({{"a", Cause::exception}}, "KeyError: mesh"));
  night(problems, run_of({{"b", Cause::exception}}, "ValueError: shapes differ"));
  night(problems, run_of({{"c", Cause::hang}, {"d", Cause::hang}}));
  EXPECT_EQ(problems.size(), 4);
}

TEST(Problems, NothingButAPassIsARecovery) {
  Problems problems;
  night(problems, run_of({{"a", Cause::assertion}}));
  for (const Verdict verdict : {Verdict::skipped, Verdict::cancelled}) {
    RunRecord run = run_of({{"a", Cause::none}});
    run.jobs[0].verdict = verdict;
    EXPECT_THAT(night(problems, run), IsEmpty());
  }
  RunRecord undecided = run_of({{"a", Cause::none}});
  undecided.jobs[0].diff = ComparisonRecord{Sameness::unknown};
  EXPECT_THAT(night(problems, undecided), IsEmpty());
  RunRecord older = run_of({{"a", Cause::none}});
  older.id = 1;
  EXPECT_THAT(night(problems, older), IsEmpty());

  EXPECT_THAT(night(problems, run_of({{"a", Cause::node_lost}})), ElementsAre(Change::opened));
  EXPECT_THAT(night(problems, run_of({{"a", Cause::hang}})), ElementsAre(Change::opened, Change::gone, Change::gone));
  EXPECT_EQ(keep_only(problems, {"b"}).at(0).kind, Change::gone);
}

TEST(Problems, AJobInQuarantineOpensNone) {
  Problems problems;
  RunRecord run = run_of({{"a", Cause::assertion}});
  run.jobs[0].quarantined = true;
  EXPECT_THAT(night(problems, run), IsEmpty());
}

TEST(Problems, AJobInQuarantineOpensOneIfAJobOutsideIsSkippedForIt) {
  Problems problems;
  RunRecord run = run_of({{"a", Cause::assertion}, {"b", Cause::none}, {"c", Cause::none}});
  for (JobRecord& job : run.jobs) job.quarantined = true;
  for (const size_t index : {1U, 2U}) {
    run.jobs[index].verdict = Verdict::skipped;
    run.jobs[index].needs = {run.jobs[index - 1].id};
  }
  EXPECT_THAT(night(problems, run), IsEmpty());
  run.jobs[2].quarantined = false;
  ASSERT_THAT(night(problems, run), ElementsAre(Change::opened));
  EXPECT_THAT(problems.begin()->second.jobs, ElementsAre(::testing::Key("a")));
  EXPECT_THAT(problems.begin()->second.explanation, HasSubstr("were skipped"));
}

TEST(Problems, AScheduleThatGetsNoRunHasOneUntilALaterRunOfItEnds) {
  Problems problems;
  RunRecord run = run_of({{"a", Cause::none}});
  run.options.kind = ScheduledRun{"nightly"};
  const store::Firing overlap{.schedule = "nightly", .outcome = store::Firing::Kind::overlap, .detail = "still going"};
  EXPECT_EQ(record_no_run(problems, overlap, run.id).at(0).kind, Change::opened);
  const auto again =
      record_no_run(problems, {.schedule = "nightly", .outcome = store::Firing::Kind::missed, .times = 3}, run.id);
  EXPECT_EQ(again.at(0).kind, Change::continued);
  EXPECT_THAT(issue_for(again.at(0), {}, "", 0).body, HasSubstr("without 4 runs"));
  EXPECT_THAT(keep_only(problems, {series_of_schedule("nightly")}), IsEmpty());
  EXPECT_THAT(night(problems, run), IsEmpty());
  ++run.id;
  run.options.kind = Rerun{1, "nightly"};
  EXPECT_THAT(night(problems, run), IsEmpty());
  run.options.kind = ScheduledRun{"weekly"};
  EXPECT_THAT(night(problems, run), IsEmpty());
  run.options.kind = ScheduledRun{"nightly"};
  EXPECT_THAT(night(problems, run), ElementsAre(Change::recovered));

  record_no_run(problems, overlap, run.id);
  EXPECT_EQ(keep_only(problems, {"a"}).at(0).kind, Change::gone);
}

TEST(Announcements, GoToTheOwnersAndKeepALogsTextAsText) {
  Problems problems;
  RunRecord run = run_of({{"a", Cause::exception}, {"b", Cause::exception}}, "Error: @team <!channel> <http://x|y>");
  run.jobs[0].spec.owner = "perf-team";
  run.jobs[1].spec.owner = "@writer";
  const auto changes = record_run(problems, run);
  const Issue issue = issue_for(changes.at(0), {.owners = {{"perf-team", {"maintainer", "Writer"}}}}, "", 7);
  EXPECT_THAT(issue.assignees, ElementsAre("maintainer", "Writer"));
  EXPECT_THAT(issue.title, Not(HasSubstr("@team")));
  EXPECT_THAT(chat_text(changes, "", 7), ::testing::AllOf(HasSubstr("&lt;!channel&gt;"), Not(HasSubstr("<"))));
  EXPECT_EQ(chat_text(record_run(problems, run), "", 7), "");
}

}  // namespace
}  // namespace shakedown::github
