// The pieces that several views share.
#pragma once

#include "base/json_fwd.h"
#include "base/json_parts.h"
#include "store/browse/standings.h"

namespace shakedown::service::views {

// These two are a 404 if there is none.
RunId find_run(store::Store& store, RunId id);
store::JobSummary find_job(store::Store& store, JobId id);

// What a job is held against and bisected from. A run that was accepted along with it is as slow as it, so not that.
std::optional<store::PastJob> last_good_before(store::Store& store, const std::string& series, JobId job);

// The reports' word for how a job stands, or "accepted".
std::string_view state_name(const store::PastJob& job);
// Null if there is none.
Json past_json(const std::optional<store::PastJob>& job);
// The commit that it tested, and how far the main branch is ahead of that.
void add_commit(const store::JobSummary& job, Json& json);
Json summary_json(const store::JobSummary& job, bool accepted);
Json run_summary_json(const store::RunSummary& summary);

}  // namespace shakedown::service::views
