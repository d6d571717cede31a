// A plan, as `plan` prints it.
#pragma once

#include <string>
#include <vector>

#include "model/planned_job.h"
#include "report/terminal.h"

namespace shakedown::report {

// One name a line; a terminal also shows what each job waits for.
void write_plan(const std::vector<PlannedJob>& jobs, const Terminal& terminal, const Sink& sink);
void write_plan_json(const std::vector<PlannedJob>& jobs, const Sink& sink);
// "12 jobs of 3 tests".
std::string plan_summary(const std::vector<PlannedJob>& jobs);

}  // namespace shakedown::report
