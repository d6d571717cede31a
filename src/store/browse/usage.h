// How a target has served: its queue, its infrastructure failures, the machines at fault, and the hours spent on it.
#pragma once

#include "store/store.h"

namespace shakedown::store {

struct Usage {
  size_t attempts = 0;        // that have ended
  size_t infra_failures = 0;  // without the interruptions that a test asked for
  double host_hours = 0;
  double lost_host_hours = 0;         // of attempts that ended in an infrastructure failure
  std::vector<double> queue_seconds;  // one for each finished job
};

struct MachineRecord {
  size_t attempts = 0;
  std::map<Cause, size_t> blamed;
  JobId last_blamed_job = 0;
  Time last_blamed;
};

struct InfraFailure {
  JobId job = 0;
  int attempt = 0;
  Time time;
  Cause cause = Cause::none;
  std::string machine;  // empty where no single one is at fault
};

struct TargetUsage {
  Usage total;
  std::map<Time, Usage> days;  // by the UTC day of submission; a day with no attempt is absent
  std::map<std::string, MachineRecord> machines;
  std::vector<InfraFailure> failures;  // oldest first
};

// Every target that ever had an attempt, in order.
std::vector<std::string> used_targets(Store& store);
// Of the attempts submitted from this time on.
TargetUsage usage_of(Store& store, const std::string& target, Time since);

}  // namespace shakedown::store
