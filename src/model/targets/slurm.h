// The keys of a Slurm target.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "base/time.h"
#include "model/capabilities.h"

namespace shakedown {

inline constexpr Capabilities kSlurmCapabilities{
    .isolation = Isolation::same_account, .sees_the_home = true, .inherits_variables = true};

// The kind of node that one role gets. What is not given is the target's.
struct SlurmNodes {
  std::optional<std::string> partition;
  std::optional<std::string> constraint;
  std::optional<std::string> gpus;

  bool operator==(const SlurmNodes&) const = default;
};

struct SlurmSettings {
  std::string partition;
  std::string account;
  std::string qos;
  std::string reservation;
  std::string constraint;
  std::string gpus;  // of each host: "8" or "h100:8"
  std::map<std::string, SlurmNodes> role_nodes;
  bool exclusive = false;
  std::vector<std::string> options;  // for sbatch
  std::vector<std::string> srun_options;
  std::vector<std::string> mounts;  // for Pyxis
  std::optional<Duration> owner_timeout;

  bool operator==(const SlurmSettings&) const = default;
};

void to_json(Json& json, const SlurmSettings& value);
void from_json(const Json& json, SlurmSettings& value);

}  // namespace shakedown
