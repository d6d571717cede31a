// What a home has in a zone, and what that means for an attempt.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backend/gcp/requests.h"
#include "model/failure.h"

namespace shakedown::backend::gcp {

struct Vm {
  std::string name;
  std::string internal;  // addresses
  std::string external;
};

struct Node {
  std::string state;
  std::vector<Vm> vms;
};

// All that was created for one attempt.
struct Holding {
  std::string state;  // of a queued resource
  Answer error;       // why that has failed
  std::optional<Time> expiry;
  std::map<std::string, Node> nodes;
};

struct Listing {
  Answer answer;                            // unless it is fine, nothing is known
  std::map<std::string, Holding> holdings;  // by resource
};

// Blocks.
Listing list_holdings(Api& api, const Place& place, const std::string& owner);
// The names to give delete_request().
std::vector<std::string> parts_of(const Place& place, const std::string& resource, const Holding& holding);

// One for each host; none until all are up.
std::vector<Vm> ready_vms(const JobSpec& job, const std::string& resource, const Holding& holding);

struct Loss {
  std::map<int, Failure> hosts;
  bool by_absence = false;  // which a list that shifted between its pages can feign
};
// For an attempt whose machines should all be there.
Loss loss_of(const JobSpec& job, const std::string& resource, const Holding& holding);

}  // namespace shakedown::backend::gcp
