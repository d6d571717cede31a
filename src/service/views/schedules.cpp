// The schedules, their recent firings and the served suite.
#include "store/serving/schedules.h"

#include "base/json.h"
#include "base/json_parts.h"
#include "service/views/parts.h"
#include "service/views/views.h"

namespace shakedown::service::views {
namespace {

Json served_suite_json(const store::SuiteRecord& suite) {
  const Json problem = {
      {"message", suite.problem}, {"commit", suite.problem_commit}, {"since", or_null(suite.problem_since)}};
  return {{"file", suite.source},
          {"branch", suite.branch},
          {"commit", suite.commit},
          {"loaded", or_null(suite.loaded)},
          {"problem", suite.problem.empty() ? Json() : problem}};
}

Json state_of_run(store::Store& store, RunId id) {
  Json run = run_summary_json(store::summarise_run(store, id));
  return run[run["state"] == "finished" ? "outcome" : "state"];
}

}  // namespace

Json schedules_json(store::Store& store) {
  constexpr size_t kFiringsShown = 30;
  Json schedules = Json::array();
  for (const store::ScheduleRecord& schedule : load_schedules(store)) {
    Json firings = Json::array();
    for (const store::Firing& firing : load_firings(store, schedule.name, kFiringsShown)) {
      firings.push_back(
          {{"due", format_time(firing.due)},
           {"outcome", name_of(firing.outcome)},
           {"run", firing.run},
           {"state",
            firing.outcome == store::Firing::Kind::ran && firing.run ? state_of_run(store, *firing.run) : Json()},
           {"times", firing.times},
           {"detail", firing.detail}});
    }
    const size_t space = schedule.name.rfind(' ');
    schedules.push_back({{"name", schedule.name},
                         {"cron", schedule.name.substr(0, space)},
                         {"timezone", schedule.name.substr(space + 1)},
                         {"tests", schedule.tests},
                         {"jobs", schedule.jobs.size()},
                         {"next", or_null(schedule.next)},
                         {"firings", std::move(firings)}});
  }
  const auto suite = load_suite_record(store);
  return {{"suite", suite ? served_suite_json(*suite) : Json()}, {"schedules", std::move(schedules)}};
}

}  // namespace shakedown::service::views
