#include "store/serving/served_runs.h"

#include "store/database.h"

namespace shakedown::store {

void add_served_run(Store& store, const RunRecord& run, const std::optional<BisectRequest>& search) {
  const std::string request = !search ? ""
                                      : dump_json({{"good", search->good},
                                                   {"bad", search->bad},
                                                   {"metric", search->metric},
                                                   {"trials", search->most_trials},
                                                   {"host_hours", search->most_host_hours}});
  database_of(store).execute("REPLACE INTO served_runs (run, origin, bisection) VALUES (?, ?, ?)", run.id,
                             run.options.origin(), request);
}

std::optional<BisectRequest> unfinished_search(Store& store, RunId run) {
  Json json;
  if (!database_of(store).query("SELECT bisection FROM served_runs WHERE run = ? AND bisection != ''", run).next(json))
    return std::nullopt;
  return BisectRequest{json.at("good"), json.at("bad"), json.at("metric"), json.at("trials").get<std::optional<int>>(),
                       json.at("host_hours").get<std::optional<double>>()};
}

void end_search(Store& store, RunId run) {
  database_of(store).execute("UPDATE served_runs SET bisection = '' WHERE run = ?", run);
}

std::vector<RunId> unannounced_runs(Store& store) {
  return database_of(store).query("SELECT run FROM served_runs WHERE NOT announced").all<RunId>();
}

bool mark_announced(Store& store, RunId run) {
  return database_of(store)
      .query("UPDATE served_runs SET announced = 1 WHERE run = ? AND NOT announced RETURNING 1", run)
      .next();
}

std::optional<RunId> unfinished_run_of(Store& store, const std::string& schedule) {
  Query row = database_of(store).query(
      "SELECT run FROM served_runs JOIN runs ON id = run WHERE NOT announced AND ended IS NULL "
      "AND origin = 'schedule' AND options ->> 'schedule' = ?",
      schedule);
  return row.first<RunId>();
}

}  // namespace shakedown::store
