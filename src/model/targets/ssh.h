// The keys of an ssh target. A Google Cloud target has most of them too.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "base/time.h"
#include "model/capabilities.h"

namespace shakedown {

inline constexpr Capabilities kSshCapabilities{.isolation = Isolation::apart};

struct SshSettings {
  std::vector<std::string> machines;
  std::map<std::string, std::string> addresses;  // by which the other machines reach a machine
  // The only machines that a role may have. In a role as a job of its own, they stand under "".
  std::map<std::string, std::vector<std::string>> role_machines;
  std::string config;                // absolute, or starting with "~/"
  std::vector<std::string> options;  // for -o
  std::string folder;                // on the machines
  std::string host_init;
  std::string host_setup;
  std::string container_runtime;
  std::vector<std::string> container_options;
  std::optional<Duration> link_timeout;

  bool operator==(const SshSettings&) const = default;
};

void to_json(Json& json, const SshSettings& value);
void from_json(const Json& json, SshSettings& value);

}  // namespace shakedown
