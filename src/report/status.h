// What `status` prints: where each job of a run stands, and a line for each run.
#pragma once

#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "model/records.h"
#include "report/terminal.h"

namespace shakedown::report {

// "finished", "running" or "cut-off". `owned`: a living process owns the run.
std::string run_state(const RunRecord& run, bool owned);
// "waiting", "queued", "running", "reviewing" or "finished".
std::string job_state(const JobRecord& job);
// For the run that holds a bisection's trials, the command that started it; otherwise empty.
std::string bisection_command(const RunRecord& run);

std::string status_table(const RunRecord& run, bool owned, Time now, const Terminal& terminal);
Json status_json(const RunRecord& run, bool owned);

std::string runs_table(const std::vector<RunTally>& runs, const Terminal& terminal);
Json runs_json(const std::vector<RunTally>& runs);

}  // namespace shakedown::report
