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

// FORWARD (reports) {
template <typename Plan>
concept HasJobs = requires(const Plan& plan) { plan.jobs(); };
void write_plan(const HasJobs auto& plan, const Terminal& terminal, const Sink& sink) {
  write_plan(plan.jobs(), terminal, sink);
}
void write_plan_json(const HasJobs auto& plan, const Sink& sink) { write_plan_json(plan.jobs(), sink); }
std::string plan_summary(const HasJobs auto& plan) { return plan_summary(plan.jobs()); }
// }

}  // namespace shakedown::report

// FORWARD (reports) {
#if __has_include("suite/plan.h")
#include "suite/plan.h"
#endif
// }
