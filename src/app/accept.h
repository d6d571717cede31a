// Makes a regression the new level, and takes that back.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/history.h"
#include "store/history/acceptances.h"
#include "store/store.h"

namespace shakedown::app {

struct AcceptRequest {
  // A job's id, which means that very job, or a job's name, a test's name or a glob, which mean the latest run of each
  // that regressed.
  std::string word;
  std::vector<std::string> metrics;  // none: all that regressed
  std::string reason;
  std::string by;
};

struct Accepted {
  HistoryEntry entry;  // as it is afterwards
  store::Acceptance record;
};

// The later red runs that are at the accepted level are accepted too. Rejects a word that means no regression, a metric
// that has none, and an empty reason.
std::vector<Accepted> accept_regressions(store::Store& store, const AcceptRequest& request);
// Undoes the acceptance with this id, or else the latest that stands. Rejects one that a later pass rests on, since
// that pass would keep the level.
std::vector<Accepted> undo_acceptance(store::Store& store, const AcceptRequest& request,
                                      std::optional<int64_t> id = std::nullopt);

// With "job", "job_id", "reason", "levels" as {"step_time": 1.26}, "later_jobs" and "still_regressed".
Json accepted_json(const Accepted& accepted);

}  // namespace shakedown::app
