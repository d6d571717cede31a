// All that a pod is sent before its job starts.
#pragma once

#include <memory>
#include <mutex>

#include "backend/kubernetes/role_pods.h"

namespace shakedown::backend::kubernetes {

// As frames (protocol/frames.h). It holds secrets, so it is never stored.
struct Parcel {
  std::shared_ptr<const std::string> source;
  std::shared_ptr<const std::string> secrets;
  std::shared_ptr<const std::string> rest;
};

// The target's `shared`, and a job's SHAKEDOWN_SHARED, as the pods see them.
std::string shared_in_pods(const TargetSpec& target);
std::string shared_in_pods(const JobSpec& job, const fs::path& home, const fs::path& local_folder);
// Where in the shared bucket a pod leaves its files when no launcher fetches them.
inline constexpr const char* kRescueFolder = ".attempts";

// Safe from any thread. The jobs of a run share one copy of the suite's folder while any of them holds it.
class Packer {
 public:
  explicit Packer(const Context& context) : home_(context.home), cache_(context.cache) {}

  // One for each role with a runner; all have the same source. Blocks, and throws if a file cannot be read.
  std::vector<Parcel> pack(const std::vector<RolePods>& roles);

 private:
  // Without its source, to which it adds `extra` files.
  Parcel pack_role(const Launch& launch, std::vector<std::string>& extra) const;
  std::shared_ptr<const std::string> source(const Launch& launch, const std::vector<std::string>& extra);

  fs::path home_;
  fs::path cache_;
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<const std::string>> sources_;
};

}  // namespace shakedown::backend::kubernetes
