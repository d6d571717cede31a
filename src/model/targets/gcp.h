// The keys of a Google Cloud target, besides those that it shares with an ssh target.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "base/time.h"
#include "model/capabilities.h"

namespace shakedown {

inline constexpr Capabilities kGcpCapabilities{.isolation = Isolation::apart, .rents_machines = true};

struct GcpSettings {
  std::string project;
  std::string zone;
  std::vector<std::string> fallback_zones;
  std::optional<Duration> zone_timeout;
  std::optional<Duration> owner_timeout;
  std::string provisioning;  // "on-demand", "spot", "reserved" or "reservation-bound"
  std::string reservation;
  std::string network;
  std::string subnetwork;
  std::vector<std::string> network_tags;
  bool internal_ips = false;
  std::string service_account;
  std::map<std::string, std::string> labels;
  std::string runtime_version;
  std::string machine_type;
  std::string boot_image;
  std::optional<int64_t> disk_size;  // bytes
  std::string user;
  std::string ssh_key;  // absolute, or starting with "~/"

  bool operator==(const GcpSettings&) const = default;
};

void to_json(Json& json, const GcpSettings& value);
void from_json(const Json& json, GcpSettings& value);

}  // namespace shakedown
