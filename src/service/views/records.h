// What people did about a broken job: its bisections, and the levels that they accepted.
#pragma once

#include "base/json_fwd.h"
#include "store/browse/summaries.h"
#include "store/history/bisections.h"

namespace shakedown::service::views {

Json bisections_json(store::Store& store, const std::vector<store::BisectionRecord>& records);
// Adds "regressions", "acceptances" and "bisections" to a job in full.
void add_records(store::Store& store, const store::JobSummary& job, Json& json);
// Adds "bisection" and "accepted_metrics" to the summary of a job, which has been broken in this way from `since` on.
void add_records_in_brief(store::Store& store, const store::JobSummary& job, JobId since, Json& json);

}  // namespace shakedown::service::views
