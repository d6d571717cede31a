// The keys of a Kubernetes target.
#include <re2/re2.h>

#include <algorithm>
#include <filesystem>

#include "base/json.h"
#include "base/text.h"
#include "suite/keys/backend_keys.h"

namespace shakedown::suite {
namespace {

KubernetesSettings& cluster_of(JobSpec& job) {
  return job.where.target.kubernetes ? *job.where.target.kubernetes : job.where.target.kubernetes.emplace();
}

std::string object_name(const yaml::Node& at, std::string_view name) {
  constexpr size_t kLongest = 253;
  static const RE2 kName("[a-z0-9]([a-z0-9.-]*[a-z0-9])?");
  if (name.size() > kLongest || !RE2::FullMatch(name, kName)) {
    at.reject(in_quotes(name) + " cannot name anything in Kubernetes; use small letters, digits, \"-\" and \".\"");
  }
  return std::string(name);
}

std::string object_name(const Field& field) { return object_name(field.node, field.text()); }

std::vector<std::string> object_names(const Field& field) {
  for (const yaml::Node& item : items_of(field.node, field.what)) object_name(item, item.text("a name"));
  return field.texts();
}

const std::string& path_in_pod(const yaml::Node& path) {
  if (!path.text("a path").starts_with('/')) path.reject(in_quotes(path.text()) + " must be an absolute path");
  return path.text();
}

void read_cluster_secrets(const Field& field, JobSpec& job) {
  if (!field.node.is_map()) {
    cluster_of(job).secrets = object_names(field);
    return;
  }
  for (const yaml::Entry& entry : field.node.entries()) {
    check_variable_name(entry.key);
    const Field source(entry);
    const auto parts = split(source.text(), '/');
    if (parts.size() != 2 || parts[1].empty())
      source.must_be("a secret and one of its keys, such as hugging-face/token");
    object_name(entry.value, parts[0]);
    cluster_of(job).secret_variables[entry.name()] = source.text();
  }
}

void read_volumes(const Field& field, JobSpec& job) {
  for (const yaml::Entry& entry : field.node.entries(field.what)) {
    const Field source(entry);
    const Json volume = entry.value.is_scalar() ? Json{{"persistentVolumeClaim", {{"claimName", object_name(source)}}}}
                                                : json_of(entry.value);
    if (!volume.is_object() || volume.size() - volume.count("readOnly") - volume.count("subPath") != 1) {
      entry.key.reject("a volume is the name of a claim, or one source such as {hostPath: {path: /data}}");
    }
    cluster_of(job).volumes[path_in_pod(entry.key)] = dump_json(volume);
  }
}

std::string read_patch(const Field& field) {
  if (field.node.is_scalar()) field.must_be("a map to merge, or a list of JSON Patch operations");
  return field.node.is_null() ? "" : dump_json(json_of(field.node));
}

void read_role_patches(const Field& field, JobSpec& job) {
  for (const yaml::Entry& entry : field.node.entries(field.what))
    cluster_of(job).role_patches[entry.name()] = read_patch(Field(entry));
}

constexpr Key<KubernetesSettings> kRamdiskKeys[] = {
    {"path", [](const Field& field, KubernetesSettings& cluster) { cluster.ramdisk = path_in_pod(field.node); }},
    {"multi_tier", [](const Field& field, KubernetesSettings& cluster) { cluster.multi_tier = field.boolean(); }},
};

void read_ramdisk(const Field& field, JobSpec& job) {
  if (field.node.is_scalar()) cluster_of(job).ramdisk = path_in_pod(field.node);
  if (field.node.is_map()) read_keys(kRamdiskKeys, field.node, field.what, cluster_of(job));
  if (cluster_of(job).ramdisk.empty()) field.must_be("a path, or a map such as {path: /local, multi_tier: true}");
}

void read_slicing(const Field& field, JobSpec& job) {
  static const RE2 kTopology(R"(\d+x\d+(x\d+)?)");
  const yaml::Node* within =
      field.node.is_map() && field.node.entries().size() == 1 ? field.node.find("within") : nullptr;
  if (within != nullptr && RE2::FullMatch(within->text("a topology"), kTopology)) {
    cluster_of(job).sub_slices_of = within->text();
  } else if (field.node.is_scalar() && field.text() == "super") {
    cluster_of(job).super_slicing = true;
  } else {
    field.must_be("super, or the node pools' topology, as in {within: 16x16}");
  }
}

constexpr Key<NodeLog> kNodeLogKeys[] = {
    {"namespace", [](const Field& field, NodeLog& log) { log.name_space = object_name(field); }},
    {"pods", [](const Field& field, NodeLog& log) { log.pods = field.text(); }},
    {"container", [](const Field& field, NodeLog& log) { log.container = object_name(field); }},
};

void read_node_logs(const Field& field, JobSpec& job) {
  for (const yaml::Entry& entry : field.node.entries(field.what)) {
    check_plain_name(entry.key, "a log");
    NodeLog& log = cluster_of(job).node_logs[entry.name()];
    read_keys(kNodeLogKeys, entry.value, "the log " + in_quotes(entry.name()), log);
    if (log.pods.empty()) entry.key.reject(R"(this log needs "pods", the start of their names; add it)");
  }
}

void read_kubeconfig(const Field& field, JobSpec& job) {
  cluster_of(job).kubeconfig = (std::filesystem::path(job.work.source) / field.text()).lexically_normal();
}

bool names_a_bucket(std::string_view place) { return place.starts_with("gs://") || place.starts_with("s3://"); }

void read_shared_here(const Field& field, JobSpec& job) {
  if (!field.text().starts_with('/') && !names_a_bucket(field.text()))
    field.must_be("an absolute path, or a gs:// or s3:// URL");
  cluster_of(job).shared_here = field.text();
}

constexpr Key<JobSpec> kKubernetesKeys[] = {
    {"kubeconfig", read_kubeconfig},
    {"context", [](const Field& field, JobSpec& job) { cluster_of(job).context = field.text(); }},
    {"namespace", [](const Field& field, JobSpec& job) { cluster_of(job).name_space = object_name(field); }},
    {"jobset", [](const Field& field, JobSpec& job) { cluster_of(job).jobset = field.boolean(); }},
    {"exec", [](const Field& field, JobSpec& job) { cluster_of(job).exec = field.boolean(); }},
    {"shared_here", read_shared_here},
    {"queue", [](const Field& field, JobSpec& job) { cluster_of(job).queue = object_name(field); }},
    {"priority", [](const Field& field, JobSpec& job) { cluster_of(job).priority = object_name(field); }},
    {"queue_priority", [](const Field& field, JobSpec& job) { cluster_of(job).queue_priority = object_name(field); }},
    {"image", [](const Field& field, JobSpec& job) { cluster_of(job).image = field.text(); }},
    {"service_account", [](const Field& field, JobSpec& job) { cluster_of(job).service_account = object_name(field); }},
    {"pull_secrets", [](const Field& field, JobSpec& job) { cluster_of(job).pull_secrets = object_names(field); }},
    {"secrets", read_cluster_secrets},
    {"volumes", read_volumes},
    {"node_selector", [](const Field& field, JobSpec& job) { cluster_of(job).node_selector = field.text_map(); }},
    {"networks", [](const Field& field, JobSpec& job) { cluster_of(job).networks = object_names(field); }},
    {"cache", [](const Field& field, JobSpec& job) { cluster_of(job).cache = path_in_pod(field.node); }},
    {"keep", [](const Field& field, JobSpec& job) { cluster_of(job).keep = field.duration(); }},
    {"owner_timeout", [](const Field& field, JobSpec& job) { cluster_of(job).owner_timeout = field.duration(); }},
    {"pod_patch", [](const Field& field, JobSpec& job) { cluster_of(job).pod_patch = read_patch(field); }},
    {"patch", [](const Field& field, JobSpec& job) { cluster_of(job).patch = read_patch(field); }},
    {"role_patches", read_role_patches},
    {"ramdisk", read_ramdisk},
    {"slicing", read_slicing},
    {"node_logs", read_node_logs},
};

bool is_on_a_volume(const std::string& path, const KubernetesSettings& cluster) {
  const bool patched = !cluster.patch.empty() || !cluster.pod_patch.empty();
  return patched || std::ranges::any_of(cluster.volumes, [&](const auto& volume) {
           return (path + "/").starts_with(volume.first + (volume.first.ends_with('/') ? "" : "/"));
         });
}

void require_way_without_exec(const yaml::Node& target, const KubernetesSettings& cluster, const std::string& shared) {
  if (!cluster.shared_here.empty() && (cluster.exec != false || names_a_bucket(shared))) {
    target.at("shared_here").reject(R"("shared_here" is only for "exec: false" with a volume as "shared"; remove it)");
  }
  if (cluster.exec != false) return;
  if (shared.empty()) target.at("exec").reject(R"(without exec, jobs travel through "shared"; add one)");
  if (!shared.starts_with('/') && !names_a_bucket(shared) && cluster.shared_here.empty()) {
    target.at("exec").reject(R"(without exec, this machine must reach the claim too; add "shared_here")");
  }
}

void finish_kubernetes(const yaml::Entry& target, JobSpec& job) {
  const KubernetesSettings& cluster = cluster_of(job);
  if (!cluster.queue_priority.empty() && cluster.queue.empty()) {
    target.value.at("queue_priority").reject("\"queue_priority\" is Kueue's, so it needs a \"queue\"; add one");
  }
  std::string& shared = job.where.target.shared;
  require_way_without_exec(target.value, cluster, shared);
  if (shared.empty() || names_a_bucket(shared)) return;
  const yaml::Node& written = target.value.at("shared");
  if (shared.starts_with('/')) {
    if (!is_on_a_volume(shared, cluster)) {
      written.reject("each pod would have a folder of its own there; mount it under \"volumes\", or name a claim");
    }
    return;
  }
  const size_t start = shared.starts_with(kClaimScheme) ? kClaimScheme.size() : 0;
  shared = std::string(kClaimScheme) + object_name(written, shared.substr(start));
}

}  // namespace

BackendKeys kubernetes_keys() { return {"kubernetes", kKubernetesKeys, finish_kubernetes}; }

}  // namespace shakedown::suite
