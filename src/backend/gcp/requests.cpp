#include "backend/gcp/requests.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/url.h"

namespace shakedown::backend::gcp {
namespace {

constexpr int64_t kGibibyte = int64_t{1} << 30;

std::string request_id(const Order& order) {
  const std::string hex = sha256_hex(order.owner + order.resource + order.zone);
  return fmt::format("{}-{}-4{}-8{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 3), hex.substr(15, 3),
                     hex.substr(18, 12));
}

Json labels_for(const GcpSettings& gcp, const Order& order) {
  Json labels = gcp.labels;
  labels[kOwnerLabel] = order.owner;
  labels[kExpiryLabel] = std::to_string(order.expiry.time_since_epoch() / std::chrono::seconds(1));
  return labels;
}

// With OS Login, which a project may turn on for all its machines, keys in metadata are ignored.
Json metadata_for(const GcpSettings& gcp, const Order& order) {
  if (order.public_key.empty()) return Json::object();
  return {{"ssh-keys", login_name(gcp) + ":" + order.public_key}, {"enable-oslogin", "FALSE"}};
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
      {"labels", labels_for(gcp, order)},
      {"metadata", metadata_for(gcp, order)}};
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
               {"queueingPolicy", {{"validUntilTime", format_time(order.expiry)}}}};
  if (gcp.provisioning == "spot") body["spot"] = Json::object();
  // "-" is any of the project's reservations.
  if (gcp.provisioning == "reserved")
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
              {{"provisioningModel", spot ? "SPOT" : "STANDARD"},
               {"onHostMaintenance", migrates ? "MIGRATE" : "TERMINATE"},
               {"automaticRestart", false},
               {"instanceTerminationAction", "DELETE"},
               {"terminationTime", format_time(order.expiry)}}},
             {"labels", labels_for(gcp, order)}};
  vm["serviceAccounts"].push_back({{"email", gcp.service_account.empty() ? "default" : gcp.service_account},
                                   {"scopes", Json::array({"https://www.googleapis.com/auth/cloud-platform"})}});
  const Json metadata = metadata_for(gcp, order);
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
  if (gcp.provisioning == "reserved" && gcp.reservation.empty())
    reject(R"(reserved VMs need the reservation's name; give target "{}" a "reservation")", job.where.target.name);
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

Request delete_request(const Place& place, const std::string& name) {
  const std::string id = url_encoded(name);
  return {"DELETE", place.service(),
          place.path(place.tpu ? "queuedResources/" + id + "?force=true" : "instances/" + id)};
}

}  // namespace shakedown::backend::gcp
