// An attempt as a JobSet. Pure.
#pragma once

#include "backend/kubernetes/pod.h"

namespace shakedown::backend::kubernetes {

// `nodes`, where known, decide whether the machines to avoid can be ruled out or only disfavoured.
// Throws an InputError if a patch does not fit.
Json render_jobset(const Launch& launch, const Marks& marks, const std::map<std::string, Node>* nodes = nullptr);
// The same pods as one Indexed Job, for a cluster without JobSet.
Json as_indexed_job(const Json& jobset);
// Of a JobSet or Job, each by the name of its first Job.
std::map<std::string, Json> pod_templates_of(const Json& workload);
// Has the pods of a JobSet or Job run this in place of the agent.
void replace_command(Json& workload, const std::vector<std::string>& command);
// Gives the pods of that Job their names, by which the hosts of a TPU slice find each other.
Json headless_service(const Json& created_job);

}  // namespace shakedown::backend::kubernetes
