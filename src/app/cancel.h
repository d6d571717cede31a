// Stops a run or one job, and waits until it has stopped.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "app/session.h"

namespace shakedown::app {

struct CancelRequest {
  std::optional<RunId> run;  // otherwise the job's, or the one that is unfinished
  std::optional<JobId> job;
};

struct Cancelled {
  std::optional<RunId> run;
  std::vector<JobId> jobs;
};

// Where the run has no owner, this process becomes it, and `drive` must take it to its end.
Cancelled cancel(Session& session, const CancelRequest& request, const std::function<void(OpenRun&)>& drive);
// The same for every unfinished run that has no owner. Returns those.
std::vector<RunId> cancel_cut_off_runs(Session& session, const std::function<void(OpenRun&)>& drive);

}  // namespace shakedown::app
