// What all attempts on one target share.
#pragma once

#include "backend/kubernetes/cluster.h"
#include "backend/kubernetes/manifest.h"
#include "backend/kubernetes/parcel.h"
#include "backend/kubernetes/post.h"
#include "backend/kubernetes/queue.h"

namespace shakedown::backend::kubernetes {

class Site {
 public:
  Site(const TargetSpec& its_target, const Context& its_context);

  bool uses_exec() const { return !target.kubernetes || target.kubernetes->exec != false; }
  // These four block, and are safe from any thread. kind() opens the API, and throws if the cluster does not answer.
  Kind kind();
  Marks marks(const JobSpec& job) const;
  // With what the cluster has. The API must be open.
  Marks marks_in_cluster(const JobSpec& job);
  Post& post(const std::string& office);
  // On the loop's thread, once the API is open. The first call starts the watches.
  Cluster& cluster(Kind kind, const std::string& owner);

  const TargetSpec target;
  const Context context;
  const std::string name;  // random, for what no other process may share
  Api api;
  Packer packer;
  QueuePlaces places;

 private:
  Json look_up(const std::string& path);

  std::mutex mutex_;
  std::map<std::string, std::pair<Time, std::string>> answers_;  // by path
  std::map<std::string, Post> posts_;
  std::optional<Kind> kind_;
  std::map<Kind, Cluster> clusters_;  // two only if JobSet was installed or removed while a run was cut off
};

// The volume claims that the target names.
std::set<std::string> claims_of(const TargetSpec& target);
Json render(const Launch& launch, const Marks& marks, Kind kind, const Nodes* nodes = nullptr);

}  // namespace shakedown::backend::kubernetes
