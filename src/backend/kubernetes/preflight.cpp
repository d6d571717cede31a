#include "backend/kubernetes/preflight.h"

#include "backend/kubernetes/office.h"
#include "backend/kubernetes/startup.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/text.h"

namespace shakedown::backend::kubernetes {
namespace {

struct Right {
  std::string verb;
  std::string resource;
  std::string group;
  std::string subresource;
  bool in_namespace = true;

  std::string text() const {
    return fmt::format("{} {}{}{}", verb, resource, subresource.empty() ? "" : "/", subresource);
  }
};

std::vector<std::string> missing_of(Api& api, const std::vector<Right>& rights) {
  std::vector<std::string> missing(rights.size());
  parallel_for(rights.size(), [&](size_t index) {
    const Right& right = rights[index];
    const Json attributes = {{"namespace", right.in_namespace ? api.name_space() : ""},
                             {"verb", right.verb},
                             {"group", right.group},
                             {"resource", right.resource},
                             {"subresource", right.subresource}};
    const Reply reply = api.sockets().wait_for({"POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
                                                dump_json({{"spec", {{"resourceAttributes", attributes}}}})});
    if (part_at(parse_object(reply.body), "status.allowed") == false) missing[index] = right.text();
  });
  std::erase(missing, "");
  return missing;
}

constexpr const char* kWayWithoutExec = R"(give the target "exec: false" and a "shared")";

Examination examine_rights(Site& site, Kind kind) {
  Api& api = site.api;
  std::vector<Right> needed = {{"list", "pods"}, {"watch", "pods"}};
  // `exec` over a WebSocket is a GET, and newer servers ask for `create` as well.
  if (site.uses_exec()) needed.insert(needed.end(), {{"get", "pods", "", "exec"}, {"create", "pods", "", "exec"}});
  if (site.uses_exec() && api.is_behind_proxy()) needed.push_back({"get", "pods"});
  for (const char* verb : {"create", "list", "watch", "delete"}) {
    needed.push_back(kind == Kind::jobset ? Right{verb, "jobsets", "jobset.x-k8s.io"} : Right{verb, "jobs", "batch"});
  }
  if (const auto missing = missing_of(api, needed); !missing.empty()) {
    const std::string listed = join(missing, ", ");
    return {false, "rights",
            fmt::format("you may not {} in namespace {}; ask for a role that allows it{}", listed, api.name_space(),
                        contains(listed, "exec") ? fmt::format(", or to do without exec, {}", kWayWithoutExec) : "")};
  }
  const auto missing =
      missing_of(api, {{"watch", "events"}, {"get", "pods", "", "log"}, {"watch", "nodes", "", "", false}});
  return {true, "rights",
          missing.empty()
              ? "all there, in namespace " + api.name_space()
              : fmt::format("enough to run; failures are explained later and less well, since you may not {}",
                            join(missing, ", "))};
}

// A policy that looks for a pod or its owner cannot judge one that is only pretended.
bool is_about_the_pretence(const Reply& reply) {
  const std::string why = lower(reason_of(reply));
  return contains(why, "does not support dry run") ||
         (contains(why, "webhook") && (contains(why, "not found") || contains(why, "could not find")));
}

// The way to the server, its rules and its webhooks all have their say before it looks for the pod.
Examination examine_exec(Site& site) {
  const std::string pod = fmt::format("sd-0-0-{}-slice-0-0-probe", random_hex(8));
  const Reply reply = site.api.sockets().wait_for(site.api.exec_request(pod, delivery_command()));
  if (reply.status == 101 || (reply.status == 404 && contains(reply.body, pod)))
    return {true, "exec",
            site.api.is_behind_proxy() ? "allowed; through the proxy, each pod takes a kubectl" : "allowed"};
  if (is_passing(reply) || is_about_the_pretence(reply) ||
      (site.target.kubernetes && site.target.kubernetes->exec == true))
    return {true, "exec", "not checked: " + reason_of(reply)};
  return {
      false, "exec",
      fmt::format(R"(refused: {}; {}, or "exec: true" if a real pod is allowed)", reason_of(reply), kWayWithoutExec)};
}

// What the user may not read is taken to be there.
Examination examine_object(Api& api, std::string_view kind, const std::string& collection, const std::string& name) {
  const Reply reply = api.sockets().wait_for(
      {.path = collection + "/" + name, .accept = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"});
  const std::string subject = fmt::format("{} {}", kind, name);
  if (reply.status == 404) return {false, subject, "not found; create it, or correct the target"};
  return {true, subject, reply.ok() ? "found" : "not checked: " + reason_of(reply)};
}

void examine_kueue(Api& api, const KubernetesSettings& settings, std::vector<Examination>& found) {
  const Reply group = api.sockets().wait_for({.path = "/apis/kueue.x-k8s.io"});
  const std::string version = text_at(parse_object(group.body), "preferredVersion.groupVersion");
  if (group.status == 404) return found.push_back({false, "Kueue", "not installed; install it, or remove \"queue\""});
  if (version.empty()) return found.push_back({true, "Kueue", "not checked: " + reason_of(group)});
  const std::string queues = api.path("localqueues", version);
  found.push_back(examine_object(api, "queue", queues, settings.queue));
  const Json queue = parse_object(api.sockets().wait_for({.path = queues + "/" + settings.queue}).body);
  if (const Why why = condition_of(queue, "Active", "False")) found.back() = {false, found.back().subject, why.text()};
  if (settings.queue_priority.empty()) return;
  found.push_back(examine_object(api, "queue priority", fmt::format("/apis/{}/workloadpriorityclasses", version),
                                 settings.queue_priority));
}

void examine_names(Api& api, const TargetSpec& target, std::vector<Examination>& found) {
  const KubernetesSettings settings = target.kubernetes.value_or(KubernetesSettings());
  const auto add = [&](std::string_view kind, const std::string& collection, const std::string& name) {
    if (!name.empty()) found.push_back(examine_object(api, kind, collection, name));
  };
  add("namespace", "/api/v1/namespaces", settings.name_space);
  if (!settings.queue.empty()) examine_kueue(api, settings, found);
  add("priority", "/apis/scheduling.k8s.io/v1/priorityclasses", settings.priority);
  add("service account", api.path("serviceaccounts"), settings.service_account);
  std::set<std::string> secrets(settings.secrets.begin(), settings.secrets.end());
  secrets.insert(settings.pull_secrets.begin(), settings.pull_secrets.end());
  for (const auto& [name, source] : settings.secret_variables) secrets.emplace(split(source, '/')[0]);
  for (const std::string& secret : secrets) add("secret", api.path("secrets"), secret);
  for (const std::string& claim : claims_of(target)) add("volume claim", api.path("persistentvolumeclaims"), claim);
}

// The first pod, as the Job controller would make it.
Json first_pod_of(const std::string& job, const Json& its_template) {
  Json pod = {{"apiVersion", "v1"}, {"kind", "Pod"}};
  pod.update(its_template);
  Json& metadata = pod["metadata"];
  metadata["generateName"] = job + "-0-";
  metadata["labels"].update({{"job-name", job}, {"batch.kubernetes.io/job-name", job}});
  metadata["annotations"]["batch.kubernetes.io/job-completion-index"] = "0";
  const Json owner = {{"apiVersion", "batch/v1"},
                      {"kind", "Job"},
                      {"name", job},
                      {"uid", "00000000-0000-4000-8000-000000000000"},
                      {"controller", true}};
  metadata["ownerReferences"] = Json::array({owner});
  return pod;
}

bool is_refused(const Reply& reply) {
  return !reply.ok() && !is_passing(reply) && !contains(reply.body, "exceeded quota") &&
         !contains(reply.body, "status unknown for quota") && !contains(reply.body, "does not support dry run");
}

Reply try_creating(Site& site, const std::string& collection, const Json& object) {
  return site.api.sockets().wait_for({"POST", collection + "?dryRun=All&fieldValidation=Strict", dump_json(object)});
}

void rehearse_pod(Site& site, const JobSpec& job, const Json& pod) {
  if (missing_of(site.api, {{"create", "pods"}}).empty()) {
    const Reply reply = try_creating(site, site.api.path("pods"), pod);
    if (is_refused(reply) && !is_about_the_pretence(reply)) {
      reject("target \"{}\" would refuse the pods of job {}: {}; see `shakedown plan --manifest`, and \"pod_patch\"",
             site.target.name, job.name, reason_of(reply));
    }
  }
  const std::string& queue = settings_of(job).queue;
  if (queue.empty()) return;
  if (const auto uncovered = uncovered_resources(site.api, queue, pod); !uncovered.empty()) {
    reject(
        "job {} would wait for ever: queue {} of target \"{}\" covers no {}; have that added to its ClusterQueue, "
        "leave it out of \"resources\", or run the job on a target with another \"queue\" or none",
        job.name, queue, site.target.name, join(uncovered, " or "));
  }
}

}  // namespace

std::vector<Examination> examine_cluster(Site& site) {
  const auto kubectl = find_program("kubectl");
  std::vector<Examination> found = {
      {kubectl.has_value(), "kubectl", kubectl ? kubectl->string() : "not on PATH; install it"}};
  if (!kubectl) return found;
  try {
    const Kind kind = site.kind();
    const Json version = parse_object(site.api.sockets().wait_for({.path = "/version"}).body);
    found.push_back({true, "cluster", "Kubernetes " + text_at(version, "gitVersion")});
    found.push_back({true, "JobSet", kind == Kind::jobset ? kJobSetVersion : "not used; jobs are plain Indexed Jobs"});
    found.push_back(examine_rights(site, kind));
    if (found.back().ok) found.push_back(site.uses_exec() ? examine_exec(site) : examine_post(site.target));
    examine_names(site.api, site.target, found);
  } catch (const InputError& error) {
    const std::string prefix = fmt::format("target \"{}\": ", site.target.name);
    found.push_back({false, "cluster", replace_all(error.what(), prefix, "")});
  }
  return found;
}

void rehearse(Site& site, const JobSpec& job) {
  const Kind kind = site.kind();
  if (kind == Kind::job && job.where.hardware && job.where.hardware->tpu && job.where.slices > 1) {
    reject("job {} has several TPU slices, which needs JobSet on target \"{}\"; install it", job.name,
           site.target.name);
  }
  const Json workload = render({.resource = "sd-0-0-" + random_hex(8), .job = job}, site.marks_in_cluster(job), kind);
  if (const Reply reply = try_creating(site, site.api.path(kind), workload); is_refused(reply)) {
    reject("target \"{}\" refuses job {}: {}; see `shakedown plan --manifest`", site.target.name, job.name,
           reason_of(reply));
  }
  if (job.where.pathways && !missing_of(site.api, {{"get", "pods", "", "log"}}).empty()) {
    reject(
        "job {} reads its servers' logs, and you may not get pods/log on target \"{}\"; ask for a role that allows it",
        job.name, site.target.name);
  }
  for (const auto& [first_job, pod] : pod_templates_of(workload)) rehearse_pod(site, job, first_pod_of(first_job, pod));
}

}  // namespace shakedown::backend::kubernetes
