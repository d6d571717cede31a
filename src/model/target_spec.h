// A target as a suite describes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "model/targets/gcp.h"
#include "model/targets/kubernetes.h"
#include "model/targets/local.h"
#include "model/targets/slurm.h"
#include "model/targets/ssh.h"

namespace shakedown {

inline constexpr const char* kLocalTarget = "local";

struct TargetSpec {
  std::string name = kLocalTarget;
  std::string backend = "local";
  std::optional<int> capacity;                     // hosts
  std::string platform;                            // "linux/amd64" or "linux/arm64"; empty: see stack::target_needs
  std::optional<std::vector<std::string>> extras;  // JAX's, where the accelerator does not imply them
  std::string shared;                              // a path, a volume claim or a bucket's URL
  std::optional<KubernetesSettings> kubernetes;
  std::optional<SlurmSettings> slurm;
  std::optional<SshSettings> ssh;  // also of a Google Cloud target
  std::optional<GcpSettings> gcp;

  // Those of its back end; none for one that this release does not know.
  Capabilities can() const;
  bool operator==(const TargetSpec&) const = default;
};

void to_json(Json& json, const TargetSpec& value);
void from_json(const Json& json, TargetSpec& value);

}  // namespace shakedown
