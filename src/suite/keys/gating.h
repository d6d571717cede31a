// The keys of a test that say how a change is gated: `compare`, `golden`, `paths` and `may_fail`.
#pragma once

#include "model/job_spec.h"
#include "suite/keys/fields.h"

namespace shakedown::suite {

void read_compare(const Field& field, JobSpec& job);
void read_slower_cases(const Field& field, JobSpec& job);
void read_golden(const Field& field, JobSpec& job);
void read_paths(const Field& field, JobSpec& job);
void read_may_fail(const Field& field, JobSpec& job);

}  // namespace shakedown::suite
