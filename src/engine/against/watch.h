// Knows what each side of `run --against REF` really loaded: data/against/watch.* take notes on the hosts.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "engine/against/trees.h"
#include "model/change.h"
#include "model/records.h"

namespace shakedown::engine {

// Both are for a job that has its dumps turned on.
void watch_new_side(JobSpec& job, const fs::path& home);
void watch_old_side(JobSpec& job, const Trees& trees);

// Why this run of the old side does not stand for the old code; empty if it does. `cited` are files that its programs
// were compiled from. Blocks.
std::string leak_into_old_side(const JobRecord& job, const Trees& trees, const std::set<std::string>& cited);
// As when the old side's `setup` has installed its code where the new side finds it.
std::string leak_into_new_side(const JobRecord& job);

// Leaves what the user changed, without what the comparison itself did. `written` is the old side's workload before
// its paths were turned.
void drop_own_changes(std::vector<Change>& changes, const Workload& written);

}  // namespace shakedown::engine
