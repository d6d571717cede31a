// What can be found out about a target without creating anything. These block.
#pragma once

#include "backend/kubernetes/site.h"

namespace shakedown::backend::kubernetes {

// The tool, the login, the rights, the CRDs, the queue and the objects that the target names.
std::vector<Examination> examine_cluster(Site& site);
// Shows the job's manifest and one of its pods to the API server and its webhooks, and holds its requests against the
// queue. Throws an InputError if it could never start.
void rehearse(Site& site, const JobSpec& job);

}  // namespace shakedown::backend::kubernetes
