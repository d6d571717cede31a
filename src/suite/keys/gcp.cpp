// The keys of a Google Cloud target.
#include <fmt/core.h>
#include <re2/re2.h>

#include "suite/keys/backend_keys.h"

namespace shakedown::suite {
namespace {

GcpSettings& gcp_of(JobSpec& job) {
  return job.where.target.gcp ? *job.where.target.gcp : job.where.target.gcp.emplace();
}

// These become parts of URLs.
const std::string& read_gcp_id(const yaml::Node& node, std::string_view example) {
  const std::string& text = node.text();
  static const RE2 kId("[a-z0-9][a-z0-9.:-]*");
  if (!RE2::FullMatch(text, kId)) {
    node.reject(in_quotes(text) + " is not an id as Google Cloud writes them, such as " + std::string(example));
  }
  return text;
}

void read_gcp_fallbacks(const Field& field, JobSpec& job) {
  for (const yaml::Node& zone : items_of(field.node, field.what))
    gcp_of(job).fallback_zones.push_back(read_gcp_id(zone, "us-east5-a"));
}

void read_gcp_labels(const Field& field, JobSpec& job) {
  static const RE2 kLabel(R"([\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}=[\p{Ll}\p{Lo}\p{N}_-]{0,63})");
  gcp_of(job).labels = field.text_map();
  for (const auto& [name, value] : gcp_of(job).labels) {
    const yaml::Node& at = field.node.at(name);
    if (name.starts_with("shakedown-")) at.reject("labels that start with \"shakedown-\" are Shakedown's own");
    if (!RE2::FullMatch(fmt::format("{}={}", name, value), kLabel))
      at.reject("a label's name and value may have up to 63 small letters, digits, \"-\" and \"_\"");
  }
}

constexpr Key<JobSpec> kGcpKeys[] = {
    {"project", [](const Field& field, JobSpec& job) { gcp_of(job).project = read_gcp_id(field.node, "ml-tests"); }},
    {"zone", [](const Field& field, JobSpec& job) { gcp_of(job).zone = read_gcp_id(field.node, "us-east5-a"); }},
    {"fallback_zones", read_gcp_fallbacks},
    {"zone_timeout", [](const Field& field, JobSpec& job) { gcp_of(job).zone_timeout = field.duration(); }},
    {"owner_timeout", [](const Field& field, JobSpec& job) { gcp_of(job).owner_timeout = field.duration(); }},
    {"provisioning",
     [](const Field& field, JobSpec& job) {
       gcp_of(job).provisioning = field.one_of({"on-demand", "spot", "reserved", "reservation-bound"});
     }},
    {"reservation", [](const Field& field, JobSpec& job) { gcp_of(job).reservation = field.text(); }},
    {"network", [](const Field& field, JobSpec& job) { gcp_of(job).network = field.text(); }},
    {"subnetwork", [](const Field& field, JobSpec& job) { gcp_of(job).subnetwork = field.text(); }},
    {"network_tags", [](const Field& field, JobSpec& job) { gcp_of(job).network_tags = field.texts(); }},
    {"internal_ips", [](const Field& field, JobSpec& job) { gcp_of(job).internal_ips = field.boolean(); }},
    {"service_account", [](const Field& field, JobSpec& job) { gcp_of(job).service_account = field.text(); }},
    {"labels", read_gcp_labels},
    {"runtime_version",
     [](const Field& field, JobSpec& job) { gcp_of(job).runtime_version = read_gcp_id(field.node, "v2-alpha-tpuv5"); }},
    {"machine_type",
     [](const Field& field, JobSpec& job) { gcp_of(job).machine_type = read_gcp_id(field.node, "a3-highgpu-8g"); }},
    {"boot_image", [](const Field& field, JobSpec& job) { gcp_of(job).boot_image = field.text(); }},
    {"disk_size", [](const Field& field, JobSpec& job) { gcp_of(job).disk_size = field.bytes(); }},
    {"user", [](const Field& field, JobSpec& job) { gcp_of(job).user = field.text(); }},
    {"ssh_key", [](const Field& field, JobSpec& job) { gcp_of(job).ssh_key = read_own_file(field, job); }},
};

void finish_gcp(const yaml::Entry& target, JobSpec& job) {
  finish_link(target, job);
  GcpSettings& gcp = gcp_of(job);
  for (const char* key : {"project", "zone"}) {
    if (target.value.find(key) == nullptr)
      target.key.reject(fmt::format("target {} has no \"{}\"; add it", in_quotes(target.name()), key));
  }
  if (gcp.provisioning.empty()) gcp.provisioning = gcp.reservation.empty() ? "on-demand" : "reserved";
  if (!gcp.reservation.empty() && gcp.provisioning != "reserved" && gcp.provisioning != "reservation-bound")
    target.value.at("reservation").reject("a reservation goes with \"provisioning: reserved\"; remove one of them");
}

}  // namespace

BackendKeys gcp_keys() { return {"gcp", kGcpKeys, finish_gcp, link_keys()}; }

}  // namespace shakedown::suite
