// What is asked of Google Cloud. No call is made here.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "backend/gcp/api.h"
#include "model/job_spec.h"

namespace shakedown::backend::gcp {

inline constexpr const char* kOwnerLabel = "shakedown-owner";
inline constexpr const char* kExpiryLabel = "shakedown-expires";

// Where one list shows an attempt's machines.
struct Place {
  std::string project;
  std::string zone;
  bool tpu = false;

  auto operator<=>(const Place&) const = default;
  Service service() const { return tpu ? Service::tpu : Service::compute; }
  // The path of `below` in the zone.
  std::string path(const std::string& below) const;
};

struct Order {
  std::string resource;
  std::string zone;
  std::string owner;
  Time asked;
  std::string public_key;  // empty: the machines accept the user's own
};

bool wants_tpu(const JobSpec& job);
Place place_of(const JobSpec& job, const std::string& zone);
// In the order in which they are tried.
std::vector<std::string> zones_of(const GcpSettings& gcp);
std::string login_name(const GcpSettings& gcp);
// A TPU's accelerator type, or a VM's machine type.
std::string type_of(const JobSpec& job);
// Rejects a job for which no request can be made.
void require_machines(const JobSpec& job);

// From when it is made, how long a request may wait to be carried out.
Duration validity_of(const JobSpec& job);

// A node is a TPU slice or a VM. In the order of the hosts.
std::vector<std::string> node_names(const JobSpec& job, const std::string& resource);
// Making it twice creates the machines once.
Request create_request(const JobSpec& job, const Order& order);
Request permissions_request(const std::string& project, const std::vector<std::string>& permissions);
// Of a queued resource with its nodes, or of a VM.
Request delete_request(const Place& place, const std::string& name);

}  // namespace shakedown::backend::gcp
