// An attempt as a JobSet. Pure.
#pragma once

#include <set>

#include "backend/backend.h"
#include "backend/kubernetes/objects.h"

namespace shakedown::backend::kubernetes {

// In each pod: where the agent, the suite's folder and the output are, and where a claim named by `shared` is.
inline constexpr const char* kPodFolder = "/shakedown";
inline constexpr const char* kClaimFolder = "/shakedown-shared";

inline constexpr const char* kFuseDriver = "gcsfuse.csi.storage.gke.io";

struct Marks {
  std::string owner;
  Time expiry;
  std::string python;  // the lock's, which picks the default image
  std::string office;  // without `exec`: as the pods see it
  std::string pad;
  // What the cluster has, where it could be asked.
  std::set<std::string> daemon_images;
  std::set<std::string> fuse_claims;  // those that GKE's Cloud Storage FUSE driver serves
};

const KubernetesSettings& settings_of(const JobSpec& job);
bool is_multi_host_tpu(const JobSpec& job);

// `nodes`, where known, decide whether the machines to avoid can be ruled out or only disfavoured.
// Throws an InputError if a patch does not fit.
Json render_jobset(const Launch& launch, const Marks& marks, const std::map<std::string, Node>* nodes = nullptr);
// The same pods as one Indexed Job, for a cluster without JobSet.
Json as_indexed_job(const Json& jobset);
// Of a JobSet or Job.
const Json& pod_template_of(const Json& workload);
// Has the pods of a JobSet or Job run this in place of the agent.
void replace_command(Json& workload, const std::vector<std::string>& command);
// Gives the pods of that Job their names, by which the hosts of a TPU slice find each other.
Json headless_service(const Json& created_job);

}  // namespace shakedown::backend::kubernetes
