// What all attempts on one target share.
#pragma once

#include "backend/kubernetes/cluster.h"
#include "backend/kubernetes/manifest.h"
#include "backend/kubernetes/parcel.h"

namespace shakedown::backend::kubernetes {

class Site {
 public:
  Site(const TargetSpec& its_target, const Context& its_context)
      : target(its_target), context(its_context), api(context.loop, target), packer(context) {}

  // These two block, and are safe from any thread. kind() opens the API, and throws if the cluster does not answer.
  Kind kind();
  Marks marks(const JobSpec& job) const;
  // On the loop's thread, once the API is open. The first call starts the watches.
  Cluster& cluster(Kind kind, const std::string& owner);

  const TargetSpec target;
  const Context context;
  Api api;
  Packer packer;

 private:
  std::mutex mutex_;
  std::optional<Kind> kind_;
  std::map<Kind, Cluster> clusters_;  // two only if JobSet was installed or removed while a run was cut off
};

Json render(const Launch& launch, const Marks& marks, Kind kind, const Nodes* nodes = nullptr);

}  // namespace shakedown::backend::kubernetes
