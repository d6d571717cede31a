// A plain Job, as older Helm charts render it, is read as a JobSet of that one job.
#pragma once

#include <vector>

#include "suite/jobset/objects.h"

namespace shakedown::suite {

// Does nothing where there is a JobSet, beside which a Job only prepares something.
void turn_jobs_into_jobsets(std::vector<Json>& objects, ImportNotes& notes);

}  // namespace shakedown::suite
