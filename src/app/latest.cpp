#include "app/latest.h"

#include <set>

#include "base/error.h"
#include "model/names.h"

namespace shakedown::app {
namespace {

// Empty if none. Outside git nothing tells whether a run has the files as they are now.
std::string run_under_way(store::Store& store, const std::string& series, const GitState& git) {
  for (const RunId id : store.later_unfinished_runs(series, 0)) {
    const RunRecord run = store.load_run(id, false);
    const bool is_served = run.options.as<LatestRun>() != nullptr || run.options.as<ScheduledRun>() != nullptr;
    if (is_served && !git.commit.empty() && !git.dirty && run.git.commit == git.commit)
      return fmt::format("run {} is running it at this commit already", id);
  }
  return "";
}

}  // namespace

RunPreview preview_latest(store::Store& store, const SuiteInForce& suite, const std::vector<std::string>& names) {
  std::set<std::string> known;
  for (const PlannedJob& job : suite.plan.jobs()) known.insert(canonical_name(job.name));
  RunPreview preview{suite.git};
  suite::PlanOptions options{.now = current_time()};
  for (const std::string& name : names) {
    const std::string series = canonical_name(name);
    std::string why_not =
        known.contains(series) ? run_under_way(store, series, suite.git) : "the suite has no such job";
    why_not.empty() ? options.names.push_back(name) : preview.left_out.push_back({name, false, std::move(why_not)});
  }
  if (options.names.empty())
    reject("{} cannot be run, since {}", preview.left_out.at(0).name, preview.left_out.at(0).why_not);
  const suite::Plan plan = suite.plan.again(options);
  for (const PlannedJob& job : plan.jobs())
    preview.jobs.push_back(
        {job.name, job.pulled_in, suite.purpose == Purpose::main ? "" : "what is served is not a clean main branch"});
  return preview;
}

}  // namespace shakedown::app
