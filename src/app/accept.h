// Makes a regression the new level.
#pragma once

#include <string>
#include <vector>

#include "model/history.h"
#include "store/store.h"

namespace shakedown::app {

// `word` is a job's id, which means that very job, or a job's name, a test's name or a glob, which mean the latest run
// of each that is still red. Returns what was accepted. Rejects a word that means no regression, and an empty reason.
std::vector<HistoryEntry> accept_regressions(store::Store& store, const std::string& word, const std::string& reason);

// The new levels, as {"step_time": 1.26}.
Json accepted_levels(const HistoryEntry& entry);

}  // namespace shakedown::app
