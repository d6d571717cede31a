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

inline constexpr Capabilities kKubernetesCapabilities{.isolation = Isolation::apart, .rents_machines = true};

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

  bool operator==(const KubernetesSettings&) const = default;
};

void to_json(Json& json, const KubernetesSettings& value);
void from_json(const Json& json, KubernetesSettings& value);

}  // namespace shakedown
