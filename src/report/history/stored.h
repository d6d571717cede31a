// A job's stored history as series.
#pragma once

#include "report/history/series.h"
#include "store/history/history.h"

namespace shakedown::report {

// Whether higher is better, for a canonical metric.
std::optional<bool> direction_of(std::string_view metric);
// One for each metric, by name, with no changes found yet. A change of accelerator or of host count starts afresh.
std::vector<SeriesView> stored_series(const std::vector<HistoryEntry>& entries);

}  // namespace shakedown::report
