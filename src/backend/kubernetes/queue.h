// What Kueue says of a queue: which resources it covers, and where a job stands in it.
#pragma once

#include <map>

#include "backend/kubernetes/api.h"

namespace shakedown::backend::kubernetes {

// The resources that the pod requests, and for which the queue will never admit it. None where the queue or Kueue's
// configuration, which may exempt some, cannot be read. Blocks.
std::vector<std::string> uncovered_resources(Api& api, const std::string& queue, const Json& pod);

// Asks Kueue's visibility API now and then, for as long as someone asks here.
class QueuePlaces {
 public:
  QueuePlaces(Loop& loop, Api& api, std::string queue) : loop_(loop), api_(api), queue_(std::move(queue)) {}

  // From 1, among all that wait for the ClusterQueue. The API must be open.
  std::optional<int64_t> place_of(const std::string& resource);

 private:
  void ask(const std::string& version);

  Loop& loop_;
  Api& api_;
  std::string queue_;
  std::map<std::string, int64_t> places_;
  Time due_;
  std::unique_ptr<Connection> asking_;
};

}  // namespace shakedown::backend::kubernetes
