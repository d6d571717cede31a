#include "backend/kubernetes/manifest.h"

#include <algorithm>

#include "backend/kubernetes/api.h"
#include "backend/kubernetes/patch.h"
#include "backend/kubernetes/pathways.h"
#include "backend/kubernetes/placement.h"
#include "backend/kubernetes/startup.h"
#include "backend/ownership.h"
#include "base/error.h"
#include "base/json.h"
#include "model/roles.h"

namespace shakedown::backend::kubernetes {
namespace {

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
  if (const std::string setup = shown_setup(job); !setup.empty())
    notes["shakedown/setup"] = setup.substr(0, kLongestNote);
  notes["shakedown/run"] = shown_run(job).substr(0, kLongestNote);
  if (job.roles.empty() && fills_node_pools(job)) notes[kExclusiveTopology] = kNodePoolLabel;
  return metadata;
}

Json replicated_job(const RolePods& pods, Json pod) {
  const JobSpec& job = pods.launch.job;
  // Nothing restarts by itself: a retry is a new attempt, with its own logs and cause.
  Json slice = {{"completionMode", "Indexed"},
                {"parallelism", job.where.hosts},
                {"completions", job.where.hosts},
                {"backoffLimit", 0},
                {"template", std::move(pod)}};
  // For pods that cannot end themselves, such as those that never get their image. It counts from the admission.
  if (job.checks.timeout) {
    const Duration longest = expiry_of(job, Time()).time_since_epoch() + waits_of(job).after;
    slice["activeDeadlineSeconds"] = longest / std::chrono::seconds(1);
  }
  Json replicated = {{"name", pods.group}, {"replicas", job.where.slices}, {"template", {{"spec", std::move(slice)}}}};
  if (!pods.role.empty() && fills_node_pools(job))
    replicated["template"]["metadata"]["annotations"][kExclusiveTopology] = kNodePoolLabel;
  return replicated;
}

// The launcher finds the pods by their labels, and enters them or reads their logs by the containers' names.
bool has_what_is_needed(const Json& replicated, const RolePods& pods, const Marks& marks) {
  const Json& pod = part_at(replicated, "template.spec.template");
  const Json& containers = part_at(pod, pods.owns_its_pods() ? "spec.containers" : "spec.initContainers");
  const auto is_its = [&](const Json& container) { return text_at(container, "name") == pods.container; };
  return label_of(pod, kOwnerLabel) == marks.owner && label_of(pod, kAttemptLabel) == pods.launch.resource &&
         (pods.role.empty() || text_at(replicated, "name") == pods.group) &&
         std::any_of(containers.begin(), containers.end(), is_its) &&
         part_at(replicated, "replicas") == pods.launch.job.where.slices &&
         part_at(replicated, "template.spec.parallelism") == pods.launch.job.where.hosts;
}

void require_what_is_needed(const Json& jobset, const std::vector<RolePods>& roles, const Marks& marks) {
  const Json& jobs = part_at(jobset, "spec.replicatedJobs");
  for (const RolePods& pods : roles) {
    const auto is_whole = [&](const Json& replicated) { return has_what_is_needed(replicated, pods, marks); };
    if (jobs.is_array() && std::ssize(jobs) == std::ranges::count_if(roles, &RolePods::owns_its_pods) &&
        text_at(jobset, "metadata.name") == pods.launch.resource && label_of(jobset, kOwnerLabel) == marks.owner &&
        std::any_of(jobs.begin(), jobs.end(), is_whole))
      continue;
    reject(
        "target \"{}\": a patch must leave the name, the shakedown/ labels, the number of pods, the replicated job "
        "\"{}\" and the container \"{}\" as they are, and add no replicated job; for that, give the test \"roles\"",
        pods.launch.job.where.target.name, pods.group, pods.container);
  }
}

std::string main_image(const Json& pod) {
  for (const Json& container : part_at(pod, "spec.containers")) {
    if (text_at(container, "name") == kMainContainer) return text_at(container, "image");
  }
  return "";
}

// Tags move to the stack's image, so that is what must have run.
void require_tagged_image(const Json& pod, const JobSpec& job, const std::string& image) {
  if (job.work.stack.publish.tags.empty() || main_image(pod) == image) return;
  reject(R"(target "{}": a patch changes the image of stack "{}", whose tags would then move to an image that was not )"
         R"(tested; remove "image" from the patch)",
         job.where.target.name, job.work.stack.name);
}

}  // namespace

Json render_jobset(const Launch& launch, const Marks& marks, const std::map<std::string, Node>* nodes) {
  constexpr int kSecondsInADay = 86'400;
  const JobSpec& job = launch.job;
  const std::vector<RolePods> roles = role_pods(launch);
  Json jobset = {{"apiVersion", kJobSetVersion},
                 {"kind", "JobSet"},
                 {"metadata", workload_metadata(launch, marks)},
                 {"spec", {{"ttlSecondsAfterFinished", kSecondsInADay}, {"failurePolicy", {{"maxRestarts", 0}}}}}};
  std::map<std::string, std::string> images;  // by group, before any patch
  for (const RolePods& pods : roles) {
    if (!pods.owns_its_pods()) continue;
    Json pod = job.where.pathways ? pathways_pod(launch, roles, pods, marks) : runner_pod(pods, marks);
    images[pods.group] = main_image(pod);
    patch_pod(pod, pods, marks);
    jobset["spec"]["replicatedJobs"].push_back(replicated_job(pods, std::move(pod)));
  }
  if (job.where.pathways) arrange_for_pathways(jobset, *job.where.pathways);
  apply_patch(jobset, settings_of(job).patch, fmt::format("the \"patch\" of target \"{}\"", job.where.target.name));
  require_what_is_needed(jobset, roles, marks);
  for (Json& replicated : jobset["spec"]["replicatedJobs"]) {
    const auto owner =
        job.roles.empty() ? roles.begin() : std::ranges::find(roles, text_at(replicated, "name"), &RolePods::group);
    if (owner->has_runner)
      require_tagged_image(part_at(replicated, "template.spec.template"), owner->launch.job, images[owner->group]);
    avoid_machines(replicated["template"]["spec"]["template"], owner->launch,
                   nodes != nullptr ? *nodes : std::map<std::string, Node>());
  }
  return jobset;
}

Json as_indexed_job(const Json& jobset) {
  const Json& slices = jobset["spec"]["replicatedJobs"][0];
  Json job = {{"apiVersion", "batch/v1"}, {"kind", "Job"}, {"metadata", jobset["metadata"]}};
  if (job["metadata"].contains("annotations")) {
    job["metadata"]["annotations"].erase(kExclusiveTopology);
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

std::map<std::string, Json> pod_templates_of(const Json& workload) {
  const std::string name = text_at(workload, "metadata.name");
  if (workload["kind"] == "Job") return {{name, workload["spec"]["template"]}};
  std::map<std::string, Json> templates;
  for (const Json& replicated : workload["spec"]["replicatedJobs"])
    templates[fmt::format("{}-{}-0", name, text_at(replicated, "name"))] =
        part_at(replicated, "template.spec.template");
  return templates;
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
