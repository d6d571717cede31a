#include "backend/kubernetes/preflight.h"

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

Examination examine_rights(Api& api, Kind kind) {
  // `exec` over a WebSocket is a GET, and newer servers ask for `create` as well.
  std::vector<Right> needed = {
      {"list", "pods"}, {"watch", "pods"}, {"get", "pods", "", "exec"}, {"create", "pods", "", "exec"}};
  for (const char* verb : {"create", "list", "watch", "delete"}) {
    needed.push_back(kind == Kind::jobset ? Right{verb, "jobsets", "jobset.x-k8s.io"} : Right{verb, "jobs", "batch"});
  }
  if (const auto missing = missing_of(api, needed); !missing.empty()) {
    return {false, "rights",
            fmt::format("you may not {} in namespace {}; ask for a role that allows it", join(missing, ", "),
                        api.name_space())};
  }
  const auto missing =
      missing_of(api, {{"watch", "events"}, {"get", "pods", "", "log"}, {"watch", "nodes", "", "", false}});
  return {true, "rights",
          missing.empty()
              ? "all there, in namespace " + api.name_space()
              : fmt::format("enough to run; failures are explained later and less well, since you may not {}",
                            join(missing, ", "))};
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
  if (version.empty()) return found.push_back({false, "Kueue", "not installed; install it, or remove \"queue\""});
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
  const std::string claims = api.path("persistentvolumeclaims");
  for (const auto& [path, source] : settings.volumes) {
    add("volume claim", claims, text_at(parse_object(source), "persistentVolumeClaim.claimName"));
  }
  if (target.shared.starts_with(kClaimScheme)) add("volume claim", claims, target.shared.substr(kClaimScheme.size()));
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
    found.push_back(examine_rights(site.api, kind));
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
  const Json workload = render({.resource = "sd-0-0-" + random_hex(8), .job = job}, site.marks(job), kind);
  const Reply reply = site.api.sockets().wait_for(
      {"POST", site.api.path(kind) + "?dryRun=All&fieldValidation=Strict", dump_json(workload)});
  if (reply.ok() || is_passing(reply) || contains(reply.body, "exceeded quota")) return;
  reject("target \"{}\" refuses job {}: {}; see `shakedown plan --manifest`", site.target.name, job.name,
         reason_of(reply));
}

}  // namespace shakedown::backend::kubernetes
