#include "model/green.h"

#include <gmock/gmock.h>

#include "base/json.h"
#include "service/prometheus.h"
#include "service/views/board.h"
#include "service/views/views.h"
#include "store/serving/schedules.h"

namespace shakedown::service::views {
namespace {

using ::testing::HasSubstr;

class Greenness : public ::testing::Test {
 protected:
  // A run of one job, which is "t".
  JobRecord add(Verdict verdict, std::string_view comparison = "") {
    RunRecord run;
    store_.add_run(run);
    JobRecord job{.run = run.id, .spec = {.name = "t", .test = "t"}};
    store_.add_job(job);
    job.verdict = verdict;
    if (!comparison.empty()) job.diff = comparison_record(Json::parse(comparison));
    store_.save_result(job);
    store_.end_run(run.id, Time());
    save_served_jobs(store_, {"t"}, {});
    return store_.load_job(job.id);
  }

  TempFolder home_;
  store::Store store_{home_.path()};
};

TEST_F(Greenness, EveryViewOfAJobThatPassedAgreesWithIsGreen) {
  size_t greens = 0;
  for (const char* comparison :
       {R"({"verdict": "unknown"})", "", R"({"verdict": "same"})", R"({"verdict": "different"})",
        R"({"verdict": "equivalent"})", R"({"verdict": "a later word"})", "{}"}) {
    SCOPED_TRACE(comparison);
    const JobRecord job = add(Verdict::passed, comparison);
    const bool green = is_green(job);
    greens += green;
    const std::string state = green ? "passed" : "undecided";
    const Json run = run_json(store_, job.run);
    EXPECT_EQ(run["summary"]["outcome"], state);
    EXPECT_EQ(run["summary"]["jobs"], Json({{state, 1}}));
    EXPECT_EQ(run["jobs"][0]["state"], state);
    EXPECT_EQ(run["jobs"][0]["trouble"].is_null(), green);
    EXPECT_EQ(store_.tally_runs().back().jobs.begin()->first, state);
    EXPECT_EQ(job_json(store_, job.id)["state"], state);
    EXPECT_EQ(overview_json(store_, Time())["rows"][0]["job"]["state"], state);
    EXPECT_THAT(badge_svg(load_board(store_), {}), HasSubstr(green ? "1 passing" : "1 of 1 undecided"));
    EXPECT_THAT(prometheus_text(store_, {}), HasSubstr("verdict=\"" + state + '"'));
  }
  EXPECT_EQ(greens, 3);
}

TEST_F(Greenness, AnUndecidedJobDoesNotMendAFailureAndIsNoLastGoodRun) {
  const JobId good = add(Verdict::passed).id;
  const JobId bad = add(Verdict::failed).id;
  add(Verdict::passed, R"({"verdict": "unknown"})");
  const store::Standing standing = load_board(store_).rows.at(0).standing;
  EXPECT_EQ(standing.decisive.id, bad);
  EXPECT_EQ(standing.last_good.value().id, good);
}

}  // namespace
}  // namespace shakedown::service::views
