#include "backend/kubernetes/pod.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "backend/kubernetes/patch.h"
#include "backend/kubernetes/placement.h"
#include "backend/kubernetes/startup.h"
#include "base/json.h"
#include "base/text.h"
#include "protocol/letters.h"
#include "stack/image/reference.h"

namespace shakedown::backend::kubernetes {
namespace {

// Kubernetes expands $(NAME) in commands and variables, and turns $$ into $.
std::string unexpanded(const std::string& text) {
  return contains(text, "$(") || contains(text, "$$") ? replace_all(text, "$", "$$") : text;
}

std::string image_of(const Launch& launch, const Marks& marks) {
  const JobSpec& job = launch.job;
  if (!launch.image.empty()) return stack::without_tag(launch.image);
  if (!job.work.stack.image.empty()) return job.work.stack.image;
  if (job.work.stack.has_image()) return "image-to-be-built";
  if (!settings_of(job).image.empty()) return settings_of(job).image;
  const auto locked = marks.pythons.find(job.work.stack.lock);
  const std::string& python = locked == marks.pythons.end() ? job.work.stack.python : locked->second;
  return "python:" + (python.empty() ? "3.12" : python);
}

// The slice is a part of a node pool, or is joined from several.
bool is_carved_out(const JobSpec& job) {
  if (!job.where.hardware || !job.where.hardware->tpu) return false;
  const KubernetesSettings& settings = settings_of(job);
  return settings.super_slicing ||
         (!settings.sub_slices_of.empty() && settings.sub_slices_of != job.where.hardware->topology);
}

void add_networks(Json& pod, const std::vector<std::string>& networks) {
  if (networks.empty()) return;
  Json interfaces;
  for (const std::string& network : networks) {
    interfaces.push_back({{"interfaceName", fmt::format("eth{}", interfaces.size())}, {"network", network}});
  }
  pod["metadata"]["annotations"]["networking.gke.io/default-interface"] = "eth0";
  pod["metadata"]["annotations"]["networking.gke.io/interfaces"] = dump_json(interfaces);
}

void add_accelerator(Json& pod, const JobSpec& job, const Marks& marks) {
  const Accelerator& hardware = *job.where.hardware;
  if (!hardware.resource.empty()) {
    main_container(pod)["resources"]["limits"][hardware.resource] = hardware.chips;
    pod["spec"]["tolerations"] = one({{"key", hardware.resource}, {"operator", "Exists"}});
  }
  const auto select = [&pod](const char* label, const std::string& value) {
    if (!value.empty()) pod["spec"]["nodeSelector"][label] = value;
  };
  select(hardware.tpu ? "cloud.google.com/gke-tpu-accelerator" : "cloud.google.com/gke-accelerator",
         hardware.gke_label);
  select("cloud.google.com/gke-tpu-topology", is_carved_out(job) ? settings_of(job).sub_slices_of : hardware.topology);
  if (is_carved_out(job)) {
    Json& notes = pod["metadata"]["annotations"];
    notes["cloud.google.com/gke-tpu-slice-topology"] = hardware.topology;
    if (!settings_of(job).super_slicing)
      notes["kueue.x-k8s.io/podset-required-topology"] =
          fmt::format("cloud.google.com/gke-tpu-slice-{}-id", hardware.topology);
  } else if (hardware.placement_policy && hardware.hosts > 1) {
    select("cloud.google.com/placement-policy-name",
           fmt::format("{}-{}-placement-policy", hardware.name, hardware.topology));
  }
  if (hardware.efa > 0) {
    main_container(pod)["resources"]["limits"]["vpc.amazonaws.com/efa"] = hardware.efa;
    select("node.kubernetes.io/instance-type", hardware.name);
  }
  apply_patch(pod, hardware.pod, "the \"pod\" of accelerator " + hardware.name);
  for (const auto& plugin : hardware.plugins) {
    const auto is_it = [&](const std::string& image) {
      return image.substr(0, image.find('@')).ends_with(plugin.first);
    };
    if (std::ranges::any_of(marks.daemon_images, is_it))
      apply_patch(pod, plugin.second, "the \"plugins\" of accelerator " + hardware.name);
  }
}

// A pod that cannot use the office says why in its status, as nothing else of it can be heard.
void add_office(Json& container, const Marks& marks, size_t role) {
  container["terminationMessagePolicy"] = "FallbackToLogsOnError";
  set_variable_from(container, kPodNameVariable, pod_field("metadata.name"));
  if (role < marks.pads.size() && !marks.pads[role].empty())
    set_variable(container, protocol::kPadVariable, marks.pads[role]);
}

// The driver mounts nothing without its sidecar, which GKE adds only when asked.
void ask_for_fuse(Json& pod, const Marks& marks) {
  const Json& volumes = part_at(pod, "spec.volumes");
  const auto is_fuse = [&](const Json& volume) {
    return text_at(volume, "csi.driver") == kFuseDriver ||
           marks.fuse_claims.contains(text_at(volume, "persistentVolumeClaim.claimName"));
  };
  if (std::any_of(volumes.begin(), volumes.end(), is_fuse))
    pod["metadata"]["annotations"].emplace("gke-gcsfuse/volumes", "true");
}

void add_variables(Json& container, const RolePods& pods) {
  const JobSpec& job = pods.launch.job;
  if (job.where.hardware && job.where.hardware->tpu && job.where.slices > 1) {
    set_variable(container, "MEGASCALE_NUM_SLICES", std::to_string(job.where.slices));
    set_variable_from(container, "MEGASCALE_SLICE_ID", pod_field("metadata.labels['jobset.sigs.k8s.io/job-index']"));
    set_variable(container, "MEGASCALE_COORDINATOR_ADDRESS",
                 fmt::format("{0}-{1}-0-0.{0}", pods.launch.resource, pods.group));
  }
  // The runner sets these too, but the stack's build and the cluster's webhooks see only the container's.
  for (const auto& [name, value] : job.work.env) {
    if (value && name != "PATH") set_variable(container, name, *value);
  }
  for (const auto& [name, source] : settings_of(job).secret_variables) {
    const auto parts = split(source, '/');
    set_variable_from(container, name,
                      {{"valueFrom", {{"secretKeyRef", {{"name", parts.front()}, {"key", parts.back()}}}}}});
  }
  for (const std::string& secret : settings_of(job).secrets)
    container["envFrom"].push_back({{"secretRef", {{"name", secret}}}});
}

// What only the nodes with accelerators have.
void add_node_services(Json& pod, const JobSpec& job) {
  const KubernetesSettings& settings = settings_of(job);
  add_networks(pod, settings.networks.empty() && job.where.hardware ? job.where.hardware->networks : settings.networks);
  if (settings.ramdisk.empty()) return;
  const std::string driver =
      fmt::format("{}-checkpoint.csi.storage.gke.io", settings.multi_tier ? "multitier" : "phase1");
  add_volume(pod, "ramdisk", settings.ramdisk, {{"csi", {{"driver", driver}}}});
}

void add_target(Json& pod, const JobSpec& job) {
  const KubernetesSettings& settings = settings_of(job);
  int number = 0;
  for (const auto& [path, source] : settings.volumes) {
    add_volume(pod, fmt::format("volume-{}", ++number), path, parse_json(source, "\"volumes\""));
  }
  if (job.where.target.shared.starts_with(kClaimScheme)) {
    const std::string claim = job.where.target.shared.substr(kClaimScheme.size());
    add_volume(pod, "shared", kClaimFolder, {{"persistentVolumeClaim", {{"claimName", claim}}}});
  }
  Json& spec = pod["spec"];
  for (const auto& [label, value] : settings.node_selector) spec["nodeSelector"][label] = value;
  for (const std::string& secret : settings.pull_secrets) spec["imagePullSecrets"].push_back({{"name", secret}});
  if (!settings.service_account.empty()) spec["serviceAccountName"] = settings.service_account;
  if (!settings.priority.empty()) spec["priorityClassName"] = settings.priority;
}

}  // namespace

const KubernetesSettings& settings_of(const JobSpec& job) {
  static const KubernetesSettings kDefaults;
  return job.where.target.kubernetes ? *job.where.target.kubernetes : kDefaults;
}

bool is_multi_host_tpu(const JobSpec& job) {
  return job.where.hardware && job.where.hardware->tpu && job.where.hosts > 1;
}

bool fills_node_pools(const JobSpec& job) { return is_multi_host_tpu(job) && !is_carved_out(job); }

Json labels_of(const Launch& launch, const Marks& marks) {
  return {{kOwnerLabel, marks.owner},
          {kExpiryLabel, std::to_string(marks.expiry.time_since_epoch() / std::chrono::seconds(1))},
          {kAttemptLabel, launch.resource}};
}

Json pod_around(Json container, const RolePods& pods, const Marks& marks) {
  const JobSpec& job = pods.launch.job;
  Json pod = {
      {"metadata",
       {{"labels", labels_of(pods.launch, marks)},
        {"annotations",
         {{"cluster-autoscaler.kubernetes.io/safe-to-evict", "false"}, {"karpenter.sh/do-not-disrupt", "true"}}}}},
      {"spec", {{"restartPolicy", "Never"}, {"enableServiceLinks", false}, {"containers", one(std::move(container))}}}};
  if (pods.has_runner) {
    add_volume(pod, "shakedown", kPodFolder, {{"emptyDir", Json::object()}});
    add_volume(pod, "shm", "/dev/shm", {{"emptyDir", {{"medium", "Memory"}}}});
  }
  if (job.where.hardware) add_accelerator(pod, job, marks);
  if (!job.where.hardware && job.where.total_hosts() > 1) spread_hosts(pod, pods.launch.resource);
  if (!pods.assists) add_node_services(pod, job);
  add_target(pod, job);
  return pod;
}

Json runner_pod(const RolePods& pods, const Marks& marks) {
  const Launch& launch = pods.launch;
  Json container = {{"name", kMainContainer},
                    {"image", image_of(launch, marks)},
                    {"command", as_words(pod_command(launch, marks.office))}};
  const Resources& wanted = launch.job.where.resources;
  if (wanted.cpu) container["resources"]["requests"]["cpu"] = fmt::format("{}m", std::ceil(*wanted.cpu * 1000));
  if (wanted.memory) container["resources"]["limits"]["memory"] = std::to_string(*wanted.memory);
  Json pod = pod_around(std::move(container), pods, marks);
  add_variables(main_container(pod), pods);
  if (!marks.office.empty()) add_office(main_container(pod), marks, launch.cast.role);
  return pod;
}

void patch_pod(Json& pod, const RolePods& pods, const Marks& marks) {
  const KubernetesSettings& settings = settings_of(pods.launch.job);
  const std::string& target = pods.launch.job.where.target.name;
  apply_patch(pod, settings.pod_patch, fmt::format("the \"pod_patch\" of target \"{}\"", target));
  if (const auto own = settings.role_patches.find(pods.role); own != settings.role_patches.end())
    apply_patch(pod, own->second, fmt::format("the patch of role \"{}\" in target \"{}\"", pods.role, target));
  ask_for_fuse(pod, marks);
}

Json one(Json item) { return Json::array({std::move(item)}); }

Json& main_container(Json& pod) { return pod["spec"]["containers"][0]; }

void add_volume(Json& pod, const std::string& name, const std::string& path, Json source) {
  Json mount = {{"name", name}, {"mountPath", path}};
  for (const char* key : {"readOnly", "subPath"}) {
    if (source.contains(key)) mount[key] = source[key];
    source.erase(key);
  }
  Json volume = {{"name", name}};
  volume.update(source);
  pod["spec"]["volumes"].push_back(std::move(volume));
  main_container(pod)["volumeMounts"].push_back(std::move(mount));
}

Json as_words(const std::vector<std::string>& command) {
  Json words;
  for (const std::string& word : command) words.push_back(unexpanded(word));
  return words;
}

void set_variable(Json& container, const std::string& name, const std::string& value) {
  set_variable_from(container, name, {{"value", unexpanded(value)}});
}

void set_variable_from(Json& container, const std::string& name, const Json& source) {
  Json& env = container["env"];
  if (env.is_array()) merge_into(env, one({{"name", name}, {"$patch", "delete"}}));
  env.push_back({{"name", name}});
  env.back().update(source);
}

Json pod_field(std::string_view path) { return {{"valueFrom", {{"fieldRef", {{"fieldPath", path}}}}}}; }

}  // namespace shakedown::backend::kubernetes
