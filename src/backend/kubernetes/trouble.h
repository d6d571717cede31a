// What the state of pods, nodes and events says about why an attempt went wrong. Pure.
#pragma once

#include "backend/kubernetes/objects.h"
#include "base/time.h"
#include "model/failure.h"

namespace shakedown::backend::kubernetes {

// In the attempt's folder: what the cluster said, for the evidence to cite.
inline constexpr const char* kAccountName = "kubernetes.txt";

struct Trouble {
  Cause cause = Cause::unknown;
  std::string hint;
  std::string text;
  std::optional<int> host;  // where the machine is to blame
  Duration patience{};      // it may pass by itself within this time
  // A pod that was merely deleted: the Job controller does that to all others when one fails.
  bool bystander = false;
};

// Why the pod will not see its job through. `node` is null if that is fine or unknown.
std::optional<Trouble> trouble_of(const Pod& pod, int host, const Why* node_not_ready);
// The same for the JobSet or Job as a whole, which should have a pod for each of its hosts.
std::optional<Trouble> trouble_of(const Sighting& seen, bool started, size_t hosts = 1);
// Why it has not started yet, if the cluster has said so.
std::optional<Trouble> reason_for_waiting(const Sighting& seen);
// The same in a line for a user who is waiting; empty once every pod runs.
std::string why_waiting(const Sighting& seen, size_t hosts);

// The pods and events, a line each.
std::vector<std::string> account_of(const Sighting& seen);

}  // namespace shakedown::backend::kubernetes
