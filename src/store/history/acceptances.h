// The record of who accepted which new level, and why. What the history says is accepted follows from it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/history.h"
#include "store/store.h"

namespace shakedown::store {

struct AcceptedRun {
  std::string uuid;
  std::optional<JobId> job;
  std::vector<std::string> metrics;  // none where only its lesser evidence was accepted
};

struct Acceptance {
  int64_t id = 0;  // 0, with no time and no name, for a reason that the history has without a record
  std::string reason;
  std::string by;
  std::optional<Time> time;
  std::optional<Time> undone;
  std::string undone_by;
  std::vector<AcceptedRun> runs;  // its own, and then the later red runs that were at its level
};

// Oldest first, with those that were undone.
std::vector<Acceptance> acceptances_of(Store& store, const HistoryEntry& entry);
// The job that was accepted, if this one was accepted with it; otherwise this one.
JobId first_accepted_with(Store& store, JobId job);

// Call these in a transaction. The first stores one with no run yet, and sets its id.
void add_acceptance(Store& store, Acceptance& acceptance);
void add_accepted_run(Store& store, Acceptance& acceptance, const HistoryEntry& entry,
                      std::vector<std::string> metrics);
// Gives a record to a reason that has none.
void adopt_acceptance(Store& store, const HistoryEntry& entry);
void save_undoing(Store& store, const Acceptance& acceptance);

}  // namespace shakedown::store
