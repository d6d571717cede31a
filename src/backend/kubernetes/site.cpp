#include "backend/kubernetes/site.h"

#include <algorithm>

#include "backend/kubernetes/startup.h"
#include "backend/ownership.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "model/roles.h"
#include "stack/build/lock.h"

namespace shakedown::backend::kubernetes {

Site::Site(const TargetSpec& its_target, const Context& its_context)
    : target(its_target),
      context(its_context),
      name(random_hex(8)),
      api(context.loop, target),
      packer(context),
      places(context.loop, api, target.kubernetes ? target.kubernetes->queue : "") {}

Kind Site::kind() {
  api.open();
  const std::scoped_lock lock(mutex_);
  if (kind_) return *kind_;
  const Request discovery{.path = fmt::format("/apis/{}", kJobSetVersion), .patience = std::chrono::seconds(20)};
  const Reply reply = api.sockets().wait_for(discovery);
  // A wrong URL is not found either, and must not pass for a cluster that lacks JobSet and Kueue.
  const Reply core = reply.status == 404 ? api.sockets().wait_for({.path = "/api/v1"}) : reply;
  if (!core.ok()) {
    reject("target \"{}\": the cluster does not answer, or does not know you: {}; try `kubectl get pods`", target.name,
           reason_of(core));
  }
  const auto wanted = target.kubernetes ? target.kubernetes->jobset : std::nullopt;
  if (wanted == true && !reply.ok()) {
    reject("target \"{}\": the cluster has no {}; install JobSet, or remove \"jobset\"", target.name, kJobSetVersion);
  }
  return *(kind_ = wanted.value_or(reply.ok()) ? Kind::jobset : Kind::job);
}

Marks Site::marks(const JobSpec& job) const {
  std::map<std::string, std::string> pythons;
  for (const JobSpec& role : role_jobs(job)) {
    const auto lock = stack::find_lock(context.home, role.work.stack.lock);
    if (lock && !lock->python.empty()) pythons[role.work.stack.lock] = lock->python;
  }
  return {.owner = owner_id(context.home),
          .expiry = expiry_of(job, current_time()) + waits_of(job).after,
          .pythons = std::move(pythons),
          .office = uses_exec() ? "" : shared_in_pods(target) + "/shakedown-post"};
}

// Null for what may not be read. A passing failure is not taken for that, nor remembered.
Json Site::look_up(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  auto& [until, body] = answers_[path];
  if (current_time() < until) return parse_object(body);
  const Reply reply = api.sockets().wait_for({.path = path});
  if (is_passing(reply)) throw SystemError(reason_of(reply));
  until = current_time() + std::chrono::minutes(10);
  return parse_object(body = reply.ok() ? reply.body : "");
}

Marks Site::marks_in_cluster(const JobSpec& job) {
  Marks found = marks(job);
  const auto has_plugins = [](const JobSpec& role) {
    return role.where.hardware && !role.where.hardware->plugins.empty();
  };
  if (std::ranges::any_of(role_jobs(job), has_plugins)) {
    const Json daemons = look_up("/apis/apps/v1/namespaces/kube-system/daemonsets");
    for (const Json& daemon : part_at(daemons, "items")) {
      for (const char* list : {"spec.template.spec.initContainers", "spec.template.spec.containers"}) {
        for (const Json& container : part_at(daemon, list)) found.daemon_images.insert(text_at(container, "image"));
      }
    }
  }
  for (const std::string& claim : claims_of(target)) {
    const Json object = look_up(api.path("persistentvolumeclaims") + "/" + claim);
    const std::string volume = text_at(object, "spec.volumeName");
    const std::string driver =
        volume.empty() ? "" : text_at(look_up("/api/v1/persistentvolumes/" + volume), "spec.csi.driver");
    // Few users may read a volume.
    if (driver.empty() ? contains(text_at(object, "spec.storageClassName"), "gcsfuse") : driver == kFuseDriver)
      found.fuse_claims.insert(claim);
  }
  return found;
}

Post& Site::post(const std::string& office) {
  const std::scoped_lock lock(mutex_);
  return posts_.try_emplace(office, context.loop, office).first->second;
}

Cluster& Site::cluster(Kind kind, const std::string& owner) {
  return clusters_.try_emplace(kind, context.loop, api, kind, owner).first->second;
}

std::set<std::string> claims_of(const TargetSpec& target) {
  std::set<std::string> claims;
  const KubernetesSettings settings = target.kubernetes.value_or(KubernetesSettings());
  for (const auto& [path, source] : settings.volumes)
    claims.insert(text_at(parse_object(source), "persistentVolumeClaim.claimName"));
  if (target.shared.starts_with(kClaimScheme)) claims.insert(target.shared.substr(kClaimScheme.size()));
  claims.erase("");
  return claims;
}

Json render(const Launch& launch, const Marks& marks, Kind kind, const Nodes* nodes) {
  if (kind == Kind::job && !launch.job.roles.empty()) {
    reject("job {} has {}, which needs JobSet on target \"{}\"; install it, and remove any \"jobset: false\"",
           launch.job.name, launch.job.where.pathways ? "the launcher pathways" : "roles",
           launch.job.where.target.name);
  }
  Json jobset = render_jobset(launch, marks, nodes);
  return kind == Kind::jobset ? std::move(jobset) : as_indexed_job(jobset);
}

}  // namespace shakedown::backend::kubernetes
