// What can be found out about a target without creating anything. These block.
#pragma once

#include "backend/kubernetes/site.h"

namespace shakedown::backend::kubernetes {

// The tool, the login, the rights, the CRDs, the queue and the objects that the target names.
std::vector<Examination> examine_cluster(Site& site);
// Shows the job's manifest to the API server and its webhooks. Throws an InputError if they refuse it.
void rehearse(Site& site, const JobSpec& job);

}  // namespace shakedown::backend::kubernetes
