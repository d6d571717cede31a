// The template of one role's pods. Pure.
#pragma once

#include <set>

#include "backend/kubernetes/role_pods.h"

namespace shakedown::backend::kubernetes {

// In each pod: where the agent, the suite's folder and the output are, and where a claim named by `shared` is.
inline constexpr const char* kPodFolder = "/shakedown";
inline constexpr const char* kClaimFolder = "/shakedown-shared";

inline constexpr const char* kFuseDriver = "gcsfuse.csi.storage.gke.io";

struct Marks {
  std::string owner;
  Time expiry;
  std::map<std::string, std::string> pythons;  // by lock: its version, which picks the default image
  std::string office;                          // without `exec`: as the pods see it
  std::vector<std::string> pads;               // then one for each role
  // What the cluster has, where it could be asked.
  std::set<std::string> daemon_images;
  std::set<std::string> fuse_claims;  // those that GKE's Cloud Storage FUSE driver serves
};

const KubernetesSettings& settings_of(const JobSpec& job);
bool is_multi_host_tpu(const JobSpec& job);
// Whether each slice has a node pool to itself.
bool fills_node_pools(const JobSpec& job);
Json labels_of(const Launch& launch, const Marks& marks);

// With the role's accelerator and the target's settings, around a main container that is given.
Json pod_around(Json container, const RolePods& pods, const Marks& marks);
// One that waits for the host runner.
Json runner_pod(const RolePods& pods, const Marks& marks);
// The last step for either. Throws an InputError if a patch does not fit.
void patch_pod(Json& pod, const RolePods& pods, const Marks& marks);

Json one(Json item);
Json& main_container(Json& pod);
// Mounts it in the main container.
void add_volume(Json& pod, const std::string& name, const std::string& path, Json source);
// These take the text as it is, which Kubernetes would search for $(NAME).
Json as_words(const std::vector<std::string>& command);
void set_variable(Json& container, const std::string& name, const std::string& value);
// `source` is {"value": ...} or {"valueFrom": ...}.
void set_variable_from(Json& container, const std::string& name, const Json& source);
// The source for a field of the pod itself, such as metadata.name.
Json pod_field(std::string_view path);

}  // namespace shakedown::backend::kubernetes
