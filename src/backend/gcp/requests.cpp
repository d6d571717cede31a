#include "backend/gcp/requests.h"

#include <algorithm>

#include "backend/gcp/lease.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/url.h"

namespace shakedown::backend::gcp {
namespace {

constexpr int64_t kGibibyte = int64_t{1} << 30;

std::string request_id(const Order& order) {
  const std::string hex = sha256_hex(order.owner + order.resource + order.zone + format_time(order.asked));
  return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 3), hex.substr(15, 3),
                     hex.substr(18, 12));
}

// By when the attempt is surely over. A `queue_timeout` also limits the staging.
Time end_of(const JobSpec& job, const Order& order) {
  const Duration until_start = job.where.queue_timeout.value_or(validity_of(job) + std::chrono::hours(2));
  return order.asked + until_start + job.checks.timeout.value_or(std::chrono::weeks(1)) + std::chrono::hours(1);
}

Json labels_for(const JobSpec& job, const Order& order) {
  Json labels = job.where.target.gcp->labels;
  labels[kOwnerLabel] = order.owner;
  labels[kExpiryLabel] = std::to_string(end_of(job, order).time_since_epoch() / std::chrono::seconds(1));
  return labels;
}

Json metadata_for(const JobSpec& job, const Order& order) {
  Json metadata = {{"startup-script", startup_script(job, order)}};
  if (order.public_key.empty()) return metadata;
  metadata["ssh-keys"] = login_name(*job.where.target.gcp) + ":" + order.public_key;
  // With OS Login, which a project may turn on for all its machines, keys in metadata are ignored.
  metadata["enable-oslogin"] = "FALSE";
  return metadata;
}

bool is_reserved(const GcpSettings& gcp) {
  return gcp.provisioning == "reserved" || gcp.provisioning == "reservation-bound";
}

// A3 Ultra and A4 machines are reserved only in dense blocks, which take no VM of the standard model.
const char* provisioning_model(const JobSpec& job) {
  const GcpSettings& gcp = *job.where.target.gcp;
  const bool always_dense = type_of(job).starts_with("a3-ultragpu-") || type_of(job).starts_with("a4");
  if (gcp.provisioning == "reservation-bound" || (is_reserved(gcp) && always_dense)) return "RESERVATION_BOUND";
  return gcp.provisioning == "spot" ? "SPOT" : "STANDARD";
}

std::string in_full(const std::string& name, const std::string& collection) {
  return contains(name, "/") ? name : collection + "/" + name;
}

Json queued_resource(const JobSpec& job, const Order& order) {
  const GcpSettings& gcp = *job.where.target.gcp;
  Json node = {
      {"acceleratorType", type_of(job)},
      {"runtimeVersion", gcp.runtime_version.empty() ? job.where.hardware->runtime_version : gcp.runtime_version},
      {"networkConfig", {{"enableExternalIps", !gcp.internal_ips}}},
      {"labels", labels_for(job, order)},
      {"metadata", metadata_for(job, order)}};
  if (!gcp.network.empty()) node["networkConfig"]["network"] = gcp.network;
  if (!gcp.subnetwork.empty()) node["networkConfig"]["subnetwork"] = gcp.subnetwork;
  if (!gcp.network_tags.empty()) node["tags"] = gcp.network_tags;
  if (!gcp.service_account.empty()) node["serviceAccount"]["email"] = gcp.service_account;

  const std::string parent = fmt::format("projects/{}/locations/{}", gcp.project, order.zone);
  Json spec = {{"parent", parent}};
  if (job.where.slices > 1) {
    spec["multisliceParams"] = {{"nodeCount", job.where.slices}, {"nodeIdPrefix", order.resource}};
  } else {
    spec["nodeId"] = order.resource;
  }
  spec["node"] = std::move(node);
  Json body = {{"tpu", {{"nodeSpec", Json::array({std::move(spec)})}}},
               {"queueingPolicy", {{"validUntilTime", format_time(order.asked + validity_of(job))}}}};
  if (gcp.provisioning == "spot") body["spot"] = Json::object();
  // "-" is any of the project's reservations.
  if (is_reserved(gcp))
    body["reservationName"] = in_full(gcp.reservation.empty() ? "-" : gcp.reservation, parent + "/reservations");
  return body;
}

Json network_interface(const GcpSettings& gcp, const std::string& zone) {
  Json interface = Json::object();
  if (!gcp.network.empty() || gcp.subnetwork.empty()) {
    interface["network"] =
        in_full(gcp.network.empty() ? "default" : gcp.network, fmt::format("projects/{}/global/networks", gcp.project));
  }
  if (!gcp.subnetwork.empty()) {
    const std::string region = zone.substr(0, zone.rfind('-'));
    interface["subnetwork"] =
        in_full(gcp.subnetwork, fmt::format("projects/{}/regions/{}/subnetworks", gcp.project, region));
  }
  if (!gcp.internal_ips) interface["accessConfigs"].push_back({{"type", "ONE_TO_ONE_NAT"}, {"name", "External NAT"}});
  return interface;
}

Json boot_disk(const TargetSpec& target) {
  const std::string usual_image = fmt::format(
      "projects/ubuntu-os-accelerator-images/global/images/family/ubuntu-accelerator-2204-{}-with-nvidia-580",
      target.platform == "linux/arm64" ? "arm64" : "amd64");
  const int64_t size = (target.gcp->disk_size.value_or(200 * kGibibyte) + kGibibyte - 1) / kGibibyte;
  return {{"boot", true},
          {"autoDelete", true},
          {"initializeParams",
           {{"sourceImage", target.gcp->boot_image.empty() ? usual_image : target.gcp->boot_image},
            {"diskSizeGb", std::to_string(size)}}}};
}

Json bulk_insert(const JobSpec& job, const Order& order) {
  const GcpSettings& gcp = *job.where.target.gcp;
  const bool spot = gcp.provisioning == "spot";
  // A VM with GPUs cannot migrate, and an ordinary E2 must.
  const bool migrates = !spot && type_of(job).starts_with("e2-");
  Json vm = {{"machineType", type_of(job)},
             {"disks", Json::array({boot_disk(job.where.target)})},
             {"networkInterfaces", Json::array({network_interface(gcp, order.zone)})},
             {"scheduling",
              {{"provisioningModel", provisioning_model(job)},
               {"onHostMaintenance", migrates ? "MIGRATE" : "TERMINATE"},
               {"automaticRestart", false},
               {"instanceTerminationAction", "DELETE"},
               {"terminationTime", format_time(end_of(job, order))}}},
             {"labels", labels_for(job, order)}};
  vm["serviceAccounts"].push_back({{"email", gcp.service_account.empty() ? "default" : gcp.service_account},
                                   {"scopes", Json::array({"https://www.googleapis.com/auth/cloud-platform"})}});
  const Json metadata = metadata_for(job, order);
  for (const auto& [key, value] : metadata.items()) vm["metadata"]["items"].push_back({{"key", key}, {"value", value}});
  if (!gcp.network_tags.empty()) vm["tags"]["items"] = gcp.network_tags;
  if (!gcp.reservation.empty()) {
    vm["reservationAffinity"] = {{"consumeReservationType", "SPECIFIC_RESERVATION"},
                                 {"key", "compute.googleapis.com/reservation-name"},
                                 {"values", Json::array({gcp.reservation})}};
  }
  const std::string count = std::to_string(job.where.total_hosts());
  Json body = {{"count", count}, {"minCount", count}, {"instanceProperties", std::move(vm)}};
  for (const std::string& name : node_names(job, order.resource)) body["perInstanceProperties"][name] = Json::object();
  return body;
}

}  // namespace

std::string Place::path(const std::string& below) const {
  return fmt::format("projects/{}/{}/{}/{}", project, tpu ? "locations" : "zones", zone, below);
}

bool wants_tpu(const JobSpec& job) { return job.where.hardware && job.where.hardware->tpu; }

Place place_of(const JobSpec& job, const std::string& zone) {
  return {job.where.target.gcp->project, zone, wants_tpu(job)};
}

std::vector<std::string> zones_of(const GcpSettings& gcp) {
  std::vector<std::string> zones = {gcp.zone};
  for (const std::string& zone : gcp.fallback_zones) {
    if (std::ranges::count(zones, zone) == 0) zones.push_back(zone);
  }
  return zones;
}

std::string login_name(const GcpSettings& gcp) { return gcp.user.empty() ? "shakedown" : gcp.user; }

std::string type_of(const JobSpec& job) {
  if (wants_tpu(job)) return job.where.hardware->name;
  const std::string& given = job.where.target.gcp->machine_type;
  return given.empty() && job.where.hardware ? job.where.hardware->machine_type : given;
}

void require_machines(const JobSpec& job) {
  const GcpSettings& gcp = *job.where.target.gcp;
  if (wants_tpu(job)) {
    if (!gcp.runtime_version.empty() || !job.where.hardware->runtime_version.empty()) return;
    reject(R"(no TPU VM software is known for {}; give target "{}" a "runtime_version")", job.where.accelerator,
           job.where.target.name);
  }
  if (type_of(job).empty() && job.where.hardware)
    reject(R"(no Google Cloud VM is known for {}; give target "{}" a "machine_type")", job.where.accelerator,
           job.where.target.name);
  if (type_of(job).empty())
    reject(R"(job {} has no "accelerator"; give it one, or give target "{}" a "machine_type")", job.name,
           job.where.target.name);
  if (is_reserved(gcp) && gcp.reservation.empty())
    reject(R"(reserved VMs need the reservation's name; give target "{}" a "reservation")", job.where.target.name);
}

Duration validity_of(const JobSpec& job) {
  return job.where.queue_timeout ? *job.where.queue_timeout + std::chrono::minutes(2) : owner_timeout_of(job);
}

std::vector<std::string> node_names(const JobSpec& job, const std::string& resource) {
  if (wants_tpu(job) && job.where.slices == 1) return {resource};
  std::vector<std::string> names(static_cast<size_t>(wants_tpu(job) ? job.where.slices : job.where.total_hosts()));
  for (size_t i = 0; i < names.size(); ++i) names[i] = fmt::format("{}-{}", resource, i);
  return names;
}

Request create_request(const JobSpec& job, const Order& order) {
  const Place place = place_of(job, order.zone);
  const std::string below =
      place.tpu ? fmt::format("queuedResources?queuedResourceId={}&", order.resource) : "instances/bulkInsert?";
  return {"POST", place.service(), place.path(below + "requestId=" + request_id(order)),
          place.tpu ? queued_resource(job, order) : bulk_insert(job, order)};
}

Request permissions_request(const std::string& project, const std::vector<std::string>& permissions) {
  return {"POST", Service::resource_manager, fmt::format("projects/{}:testIamPermissions", project),
          Json{{"permissions", permissions}}};
}

Request delete_request(const Place& place, const std::string& name) {
  const std::string id = url_encoded(name);
  return {"DELETE", place.service(),
          place.path(place.tpu ? "queuedResources/" + id + "?force=true" : "instances/" + id)};
}

}  // namespace shakedown::backend::gcp
