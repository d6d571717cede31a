// A bisection's answer, as text and as JSON.
#pragma once

#include "base/json_fwd.h"
#include "model/bisection.h"
#include "report/terminal.h"

namespace shakedown::report {

// `flags` are those that a later command needs to find the same jobs, such as " --home DIR".
std::string bisection_text(const BisectionAnswer& answer, const std::string& flags, const Terminal& terminal);
Json bisection_json(const BisectionAnswer& answer, const std::string& flags);
// On one line, for a job's report.
std::string bisection_in_brief(const BisectionAnswer& answer);
Json trial_json(const TrialSummary& trial);

}  // namespace shakedown::report
