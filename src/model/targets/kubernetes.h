// The keys of a Kubernetes target.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "base/time.h"
#include "model/capabilities.h"

namespace shakedown {

// In TargetSpec::shared, before the name of a volume claim.
inline constexpr std::string_view kClaimScheme = "pvc://";

inline constexpr Capabilities kKubernetesCapabilities{
    .isolation = Isolation::apart, .evicts = true, .rents_machines = true, .runs_pathways = true};

// Pods of the cluster's own that serve a job from its nodes, such as a storage driver's.
struct NodeLog {
  std::string name_space;
  std::string pods;  // the start of their names
  std::string container;

  bool operator==(const NodeLog&) const = default;
};

struct KubernetesSettings {
  std::string kubeconfig;  // absolute
  std::string context;
  std::string name_space;
  std::optional<bool> jobset;  // none: if the cluster has it
  std::optional<bool> exec;    // false: letters through `shared` take its place; true: even if a trial is refused
  std::string shared_here;     // the `shared` volume as this machine reaches it: a path, or a bucket's URL
  std::string queue;
  std::string priority;
  std::string queue_priority;

  std::string image;
  std::string service_account;
  std::vector<std::string> pull_secrets;
  std::vector<std::string> secrets;                     // each key of these becomes a variable
  std::map<std::string, std::string> secret_variables;  // variable to "secret/key"
  std::map<std::string, std::string> volumes;           // path to JSON: a volume's source, "readOnly" and "subPath"
  std::map<std::string, std::string> node_selector;
  std::vector<std::string> networks;
  std::string cache;
  std::optional<Duration> keep;
  std::optional<Duration> owner_timeout;
  std::string pod_patch;  // JSON, as is the next
  std::string patch;
  std::map<std::string, std::string> role_patches;  // by role, JSON too

  std::string ramdisk;  // its path
  bool multi_tier = false;
  bool super_slicing = false;
  std::string sub_slices_of;  // the node pools' topology
  std::map<std::string, NodeLog> node_logs;

  bool operator==(const KubernetesSettings&) const = default;
};

void to_json(Json& json, const KubernetesSettings& value);
void from_json(const Json& json, KubernetesSettings& value);

}  // namespace shakedown
