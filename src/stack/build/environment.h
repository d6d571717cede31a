// A lock, installed in the cache: one original that no job touches, and the copies of it that jobs lease.
//
//   stacks/environments/LOCK.busy     held while building, claiming or sweeping
//                       LOCK.ready    written once the original is complete; its time is that of the last use, and
//                                     whoever is going to need the stack has a shared lock on it
//                       LOCK/size     the original's bytes, once they have been counted
//                       LOCK/master   the original
//                       LOCK/c00001   a copy, with c00001.stamp once it is complete, and c00001.holder while leased
#pragma once

#include <set>

#include "stack/build/builder.h"
#include "stack/build/lock.h"

namespace shakedown::stack {

// As long as a copy's name; see copy_environment().
inline constexpr const char* kOriginalName = "master";

fs::path environment_folder(const fs::path& cache, const std::string& id);
// Returns the original, which is installed first if it is not in the cache.
fs::path install_original(Builder& builder, const Lock& lock);
// Those in a lock's folder, complete or not.
std::set<fs::path> copies_in(const fs::path& folder);

// The shared lock on the .ready file of something in the cache, which keeps it there. No descriptor if it is not ready.
Fd share_use_of(const fs::path& thing);
// The file with this name and a suffix, such as ".busy".
fs::path beside(const fs::path& path, std::string_view suffix);
// Sorted, and without the extension.
std::vector<fs::path> files_with_extension(const fs::path& folder, std::string_view extension);

}  // namespace shakedown::stack
