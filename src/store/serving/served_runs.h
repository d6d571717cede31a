// The runs that `serve` carries on after a restart, until their end has been passed on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/requests.h"
#include "store/store.h"

namespace shakedown::store {

// A bisection's request is kept until its search is over.
void add_served_run(Store& store, const RunRecord& run, const std::optional<BisectRequest>& search = std::nullopt);
std::optional<BisectRequest> unfinished_search(Store& store, RunId run);
void end_search(Store& store, RunId run);

std::vector<RunId> unannounced_runs(Store& store);
// False if it was marked before, or is not served. Call it in a transaction.
bool mark_announced(Store& store, RunId run);
std::optional<RunId> unfinished_run_of(Store& store, const std::string& schedule);

}  // namespace shakedown::store
