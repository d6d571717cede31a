#include "backend/kubernetes/site.h"

#include "backend/ownership.h"
#include "base/error.h"
#include "base/json.h"
#include "stack/build/lock.h"

namespace shakedown::backend::kubernetes {

Kind Site::kind() {
  api.open();
  const std::scoped_lock lock(mutex_);
  if (kind_) return *kind_;
  const Request discovery{.path = fmt::format("/apis/{}", kJobSetVersion), .patience = std::chrono::seconds(20)};
  const Reply reply = api.sockets().wait_for(discovery);
  if (!reply.ok() && reply.status != 404) {
    reject("target \"{}\": the cluster does not answer, or does not know you: {}; try `kubectl get pods`", target.name,
           reason_of(reply));
  }
  const auto wanted = target.kubernetes ? target.kubernetes->jobset : std::nullopt;
  if (wanted == true && !reply.ok()) {
    reject("target \"{}\": the cluster has no {}; install JobSet, or remove \"jobset\"", target.name, kJobSetVersion);
  }
  return *(kind_ = wanted.value_or(reply.ok()) ? Kind::jobset : Kind::job);
}

Marks Site::marks(const JobSpec& job) const {
  const auto lock = job.work.stack.lock.empty() ? std::nullopt : stack::find_lock(context.home, job.work.stack.lock);
  return {owner_id(context.home), expiry_of(job, current_time()) + keep_of(job), lock ? lock->python : ""};
}

Cluster& Site::cluster(Kind kind, const std::string& owner) {
  return clusters_.try_emplace(kind, context.loop, api, kind, owner).first->second;
}

Json render(const Launch& launch, const Marks& marks, Kind kind, const Nodes* nodes) {
  Json jobset = render_jobset(launch, marks, nodes);
  return kind == Kind::jobset ? std::move(jobset) : as_indexed_job(jobset);
}

}  // namespace shakedown::backend::kubernetes
