// A test's `interrupt`, `recovery` and `expect_log`.
#pragma once

#include "model/job_spec.h"
#include "suite/keys/fields.h"

namespace shakedown::suite {

void read_interrupts(const Field& field, JobSpec& job);
void read_recovery(const Field& field, JobSpec& job);
void read_log_expectations(const Field& field, JobSpec& job);
// Against the rest of the job: its hosts, roles, steps and target.
void check_disruptions(const yaml::Node& settings, const JobSpec& job);

}  // namespace shakedown::suite
