// What all local jobs share: the installed runner, and each stack's one observation.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "backend/backend.h"

namespace shakedown::backend {

// Safe from any thread; the first call for each thing blocks.
class LocalMachine {
 public:
  explicit LocalMachine(fs::path cache) : cache_(std::move(cache)) {}

  const fs::path& runner();
  // What a job with this specification starts on; null if that cannot be found out, so that each host looks for itself.
  std::shared_ptr<const protocol::HostResult> observe(const protocol::AttemptSpec& spec);

 private:
  struct Observation {
    std::once_flag made;
    std::shared_ptr<const protocol::HostResult> result;
  };

  fs::path cache_;
  std::mutex mutex_;
  fs::path runner_;
  std::map<std::string, Observation> observations_;
};

}  // namespace shakedown::backend
