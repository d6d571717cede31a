// What the dashboard shows, as the JSON of GET /api/v1. data/openapi.yaml describes each. All of these only read, and
// throw an http::Refusal for what the store does not have.
#pragma once

#include <string>

#include "base/json_fwd.h"
#include "store/store.h"

namespace shakedown::service::views {

Json overview_json(store::Store& store, Time now);
Json schedules_json(store::Store& store);
Json runs_json(store::Store& store, RunId before, size_t most);
Json run_json(store::Store& store, RunId id);
Json job_json(store::Store& store, JobId id);
Json inspection_json(store::Store& store, JobId id);
// With no metric named, the one that most needs a look. With no hardware, the latest that gave the metric.
Json history_json(store::Store& store, const std::string& job_name, const std::string& metric,
                  const std::string& hardware = "");
Json diff_json(store::Store& store, JobId before, JobId after);

inline constexpr int kUsualDays = 30;
Json targets_json(store::Store& store, int days, Time now);
Json target_json(store::Store& store, const std::string& name, int days, Time now);

}  // namespace shakedown::service::views
