#include "backend/kubernetes/manifest.h"

#include <algorithm>
#include <cmath>

#include "backend/kubernetes/api.h"
#include "backend/kubernetes/patch.h"
#include "backend/kubernetes/placement.h"
#include "backend/kubernetes/startup.h"
#include "backend/ownership.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "protocol/letters.h"
#include "stack/image/reference.h"

namespace shakedown::backend::kubernetes {
namespace {

constexpr const char* kReplicatedJob = "slice";

// Kubernetes expands $(NAME) in commands and variables, and turns $$ into $.
std::string unexpanded(const std::string& text) {
  return contains(text, "$(") || contains(text, "$$") ? replace_all(text, "$", "$$") : text;
}

Json one(Json item) { return Json::array({std::move(item)}); }

Json as_words(const std::vector<std::string>& command) {
  Json words;
  for (const std::string& word : command) words.push_back(unexpanded(word));
  return words;
}

std::string image_of(const Launch& launch, const Marks& marks) {
  const JobSpec& job = launch.job;
  if (!launch.image.empty()) return stack::without_tag(launch.image);
  if (!job.work.stack.image.empty()) return job.work.stack.image;
  if (job.work.stack.has_image()) return "image-to-be-built";
  if (!settings_of(job).image.empty()) return settings_of(job).image;
  const std::string& python = marks.python.empty() ? job.work.stack.python : marks.python;
  return "python:" + (python.empty() ? "3.12" : python);
}

Json labels_of(const Launch& launch, const Marks& marks) {
  return {{kOwnerLabel, marks.owner},
          {kExpiryLabel, std::to_string(marks.expiry.time_since_epoch() / std::chrono::seconds(1))},
          {kAttemptLabel, launch.resource}};
}

Json& main_container(Json& pod) { return pod["spec"]["containers"][0]; }

void add_variable(Json& pod, const std::string& name, const char* key, Json value) {
  Json& env = main_container(pod)["env"];
  if (env.is_array()) merge_into(env, one({{"name", name}, {"$patch", "delete"}}));
  env.push_back({{"name", name}, {key, std::move(value)}});
}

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

Json plain_pod(const Launch& launch, const Marks& marks) {
  const Json container = {{"name", kMainContainer},
                          {"image", image_of(launch, marks)},
                          {"command", as_words(pod_command(launch, marks.office))}};
  Json pod = {
      {"metadata",
       {{"labels", labels_of(launch, marks)},
        {"annotations",
         {{"cluster-autoscaler.kubernetes.io/safe-to-evict", "false"}, {"karpenter.sh/do-not-disrupt", "true"}}}}},
      {"spec", {{"restartPolicy", "Never"}, {"enableServiceLinks", false}, {"containers", one(container)}}}};
  add_volume(pod, "shakedown", kPodFolder, {{"emptyDir", Json::object()}});
  add_volume(pod, "shm", "/dev/shm", {{"emptyDir", {{"medium", "Memory"}}}});
  const Resources& wanted = launch.job.where.resources;
  if (wanted.cpu)
    main_container(pod)["resources"]["requests"]["cpu"] = fmt::format("{}m", std::ceil(*wanted.cpu * 1000));
  if (wanted.memory) main_container(pod)["resources"]["limits"]["memory"] = std::to_string(*wanted.memory);
  return pod;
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

void add_accelerator(Json& pod, const Accelerator& hardware, const Marks& marks) {
  if (!hardware.resource.empty()) {
    main_container(pod)["resources"]["limits"][hardware.resource] = hardware.chips;
    pod["spec"]["tolerations"] = one({{"key", hardware.resource}, {"operator", "Exists"}});
  }
  const auto select = [&pod](const char* label, const std::string& value) {
    if (!value.empty()) pod["spec"]["nodeSelector"][label] = value;
  };
  select(hardware.tpu ? "cloud.google.com/gke-tpu-accelerator" : "cloud.google.com/gke-accelerator",
         hardware.gke_label);
  select("cloud.google.com/gke-tpu-topology", hardware.topology);
  if (hardware.placement_policy && hardware.hosts > 1) {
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
void add_office(Json& pod, const Marks& marks) {
  main_container(pod)["terminationMessagePolicy"] = "FallbackToLogsOnError";
  add_variable(pod, kPodNameVariable, "valueFrom", {{"fieldRef", {{"fieldPath", "metadata.name"}}}});
  if (!marks.pad.empty()) add_variable(pod, protocol::kPadVariable, "value", marks.pad);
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

void add_variables(Json& pod, const Launch& launch) {
  const JobSpec& job = launch.job;
  if (job.where.hardware && job.where.hardware->tpu && job.where.slices > 1) {
    add_variable(pod, "MEGASCALE_NUM_SLICES", "value", std::to_string(job.where.slices));
    add_variable(pod, "MEGASCALE_SLICE_ID", "valueFrom",
                 {{"fieldRef", {{"fieldPath", "metadata.labels['jobset.sigs.k8s.io/job-index']"}}}});
    add_variable(pod, "MEGASCALE_COORDINATOR_ADDRESS", "value",
                 fmt::format("{0}-{1}-0-0.{0}", launch.resource, kReplicatedJob));
  }
  // The runner sets these too, but the stack's build and the cluster's webhooks see only the container's.
  for (const auto& [name, value] : job.work.env) {
    if (value && name != "PATH") add_variable(pod, name, "value", unexpanded(*value));
  }
  for (const auto& [name, source] : settings_of(job).secret_variables) {
    const auto parts = split(source, '/');
    add_variable(pod, name, "valueFrom", {{"secretKeyRef", {{"name", parts.front()}, {"key", parts.back()}}}});
  }
  for (const std::string& secret : settings_of(job).secrets) {
    main_container(pod)["envFrom"].push_back({{"secretRef", {{"name", secret}}}});
  }
}

void add_target(Json& pod, const JobSpec& job) {
  const KubernetesSettings& settings = settings_of(job);
  add_networks(pod, settings.networks.empty() && job.where.hardware ? job.where.hardware->networks : settings.networks);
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

Json pod_template(const Launch& launch, const Marks& marks) {
  const JobSpec& job = launch.job;
  Json pod = plain_pod(launch, marks);
  if (job.where.hardware) add_accelerator(pod, *job.where.hardware, marks);
  if (!job.where.hardware && job.where.total_hosts() > 1) spread_hosts(pod, launch.resource);
  add_variables(pod, launch);
  if (!marks.office.empty()) add_office(pod, marks);
  add_target(pod, job);
  apply_patch(pod, settings_of(job).pod_patch,
              fmt::format("the \"pod_patch\" of target \"{}\"", job.where.target.name));
  ask_for_fuse(pod, marks);
  return pod;
}

Json workload_metadata(const Launch& launch, const Marks& marks) {
  constexpr size_t kLongestNote = size_t{32} << 10;
  const JobSpec& job = launch.job;
  const KubernetesSettings& settings = settings_of(job);
  Json metadata = {{"name", launch.resource}};
  if (!settings.name_space.empty()) metadata["namespace"] = settings.name_space;
  Json& labels = metadata["labels"] = labels_of(launch, marks);
  if (!settings.queue.empty()) labels["kueue.x-k8s.io/queue-name"] = settings.queue;
  if (!settings.queue_priority.empty()) labels["kueue.x-k8s.io/priority-class"] = settings.queue_priority;
  Json& notes = metadata["annotations"] = {{"shakedown/job", job.name.substr(0, kLongestNote)}};
  if (!job.work.setup.empty()) notes["shakedown/setup"] = job.work.setup.substr(0, kLongestNote);
  notes["shakedown/run"] = job.work.run.substr(0, kLongestNote);
  if (is_multi_host_tpu(job)) notes["alpha.jobset.sigs.k8s.io/exclusive-topology"] = kNodePoolLabel;
  return metadata;
}

// The launcher finds the pods by their labels and enters them by the container's name.
void require_what_is_needed(const Json& jobset, const Launch& launch, const Marks& marks) {
  const Json& jobs = part_at(jobset, "spec.replicatedJobs");
  bool fine = jobs.is_array() && jobs.size() == 1 && text_at(jobset, "metadata.name") == launch.resource &&
              label_of(jobset, kOwnerLabel) == marks.owner;
  if (fine) {
    const Json& pod = part_at(jobs[0], "template.spec.template");
    const Json& containers = part_at(pod, "spec.containers");
    const auto is_main = [](const Json& container) { return text_at(container, "name") == kMainContainer; };
    fine = label_of(pod, kOwnerLabel) == marks.owner && label_of(pod, kAttemptLabel) == launch.resource &&
           std::any_of(containers.begin(), containers.end(), is_main) &&
           part_at(jobs[0], "replicas") == launch.job.where.slices &&
           part_at(jobs[0], "template.spec.parallelism") == launch.job.where.hosts;
  }
  if (fine) return;
  reject(
      "target \"{}\": a patch must leave the name, the shakedown/ labels, the number of pods, the one replicated job "
      "\"{}\" and the container \"{}\" as they are",
      launch.job.where.target.name, kReplicatedJob, kMainContainer);
}

}  // namespace

const KubernetesSettings& settings_of(const JobSpec& job) {
  static const KubernetesSettings kDefaults;
  return job.where.target.kubernetes ? *job.where.target.kubernetes : kDefaults;
}

bool is_multi_host_tpu(const JobSpec& job) {
  return job.where.hardware && job.where.hardware->tpu && job.where.hosts > 1;
}

Json render_jobset(const Launch& launch, const Marks& marks, const std::map<std::string, Node>* nodes) {
  constexpr int kSecondsInADay = 86'400;
  const JobSpec& job = launch.job;
  // Nothing restarts by itself: a retry is a new attempt, with its own logs and cause.
  Json slice = {{"completionMode", "Indexed"},
                {"parallelism", job.where.hosts},
                {"completions", job.where.hosts},
                {"backoffLimit", 0},
                {"template", pod_template(launch, marks)}};
  // For pods that cannot end themselves, such as those that never get their image. It counts from the admission.
  if (job.checks.timeout) {
    const Duration longest = expiry_of(job, Time()).time_since_epoch() + waits_of(job).after;
    slice["activeDeadlineSeconds"] = longest / std::chrono::seconds(1);
  }
  Json jobset = {
      {"apiVersion", kJobSetVersion},
      {"kind", "JobSet"},
      {"metadata", workload_metadata(launch, marks)},
      {"spec",
       {{"ttlSecondsAfterFinished", kSecondsInADay},
        {"failurePolicy", {{"maxRestarts", 0}}},
        {"replicatedJobs",
         one({{"name", kReplicatedJob}, {"replicas", job.where.slices}, {"template", {{"spec", slice}}}})}}}};
  apply_patch(jobset, settings_of(job).patch, fmt::format("the \"patch\" of target \"{}\"", job.where.target.name));
  require_what_is_needed(jobset, launch, marks);
  avoid_machines(jobset["spec"]["replicatedJobs"][0]["template"]["spec"]["template"], launch,
                 nodes != nullptr ? *nodes : std::map<std::string, Node>());
  return jobset;
}

Json as_indexed_job(const Json& jobset) {
  const Json& slices = jobset["spec"]["replicatedJobs"][0];
  Json job = {{"apiVersion", "batch/v1"}, {"kind", "Job"}, {"metadata", jobset["metadata"]}};
  if (job["metadata"].contains("annotations")) {
    job["metadata"]["annotations"].erase("alpha.jobset.sigs.k8s.io/exclusive-topology");
  }
  Json& spec = job["spec"] = slices["template"]["spec"];
  const int hosts = slices["replicas"].get<int>() * spec["parallelism"].get<int>();
  spec["parallelism"] = hosts;
  spec["completions"] = hosts;
  for (const char* key : {"ttlSecondsAfterFinished", "suspend"}) {
    if (jobset["spec"].contains(key)) spec[key] = jobset["spec"][key];
  }
  spec["template"]["spec"]["subdomain"] = jobset["metadata"]["name"];
  return job;
}

const Json& pod_template_of(const Json& workload) {
  return workload["kind"] == "Job" ? workload["spec"]["template"]
                                   : workload["spec"]["replicatedJobs"][0]["template"]["spec"]["template"];
}

void replace_command(Json& workload, const std::vector<std::string>& command) {
  Json& job = workload["kind"] == "Job" ? workload : workload["spec"]["replicatedJobs"][0]["template"];
  merge_into(job["spec"]["template"]["spec"]["containers"],
             one({{"name", kMainContainer}, {"command", as_words(command)}}));
}

Json headless_service(const Json& created_job) {
  const std::string name = text_at(created_job, "metadata.name");
  const Json owner = {
      {"apiVersion", "batch/v1"}, {"kind", "Job"}, {"name", name}, {"uid", text_at(created_job, "metadata.uid")}};
  return {{"apiVersion", "v1"},
          {"kind", "Service"},
          {"metadata",
           {{"name", name}, {"labels", part_at(created_job, "metadata.labels")}, {"ownerReferences", one(owner)}}},
          {"spec", {{"clusterIP", "None"}, {"publishNotReadyAddresses", true}, {"selector", {{"job-name", name}}}}}};
}

}  // namespace shakedown::backend::kubernetes
