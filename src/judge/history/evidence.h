// Holds a job's evidence against that of its earlier runs.
#pragma once

#include <map>
#include <span>

#include "model/records.h"

namespace shakedown::judge {

// A doubt for each thing that `job` has less of: test cases, hosts, ranks, rows, metrics or points.
Doubts doubt_less_evidence(const JobRecord& job, const JobRecord& good);

// For each result row of `job` that `good` has under another name, both names' "[...]". A row's name moves when a
// dimension that neither run needs to tell its rows apart, such as a version, has changed.
std::map<std::string, std::string> renamed_rows(const JobRecord& job, const JobRecord& good);

// Whether the suite asks the same work of both, so that both should leave the same evidence.
bool should_leave_the_same(const JobSpec& one, const JobSpec& other);

// The dimensions of result rows that had new values in each of these runs, and that no run needs to tell its rows
// apart.
std::vector<std::string> unsteady_dimensions(std::span<const JobRecord* const> runs);

}  // namespace shakedown::judge
