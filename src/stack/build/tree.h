// Copies an installed stack, and tells cheaply whether a copy has changed.
#pragma once

#include <string>

#include "base/files.h"

namespace shakedown::stack {

// Shares no inode with the original. The two paths must be equally long: that is what lets the one be replaced with the
// other in scripts, links and (in a conda environment) binaries.
void copy_environment(const fs::path& from, const fs::path& to);
// Changes when a file is added, removed or written to, outside __pycache__. Reads no content.
std::string tree_stamp(const fs::path& folder);
// What removing it would free.
uintmax_t tree_bytes(const fs::path& path);
// What it takes on the disk, with a file's blocks shared out among its hard links.
uintmax_t tree_footprint(const fs::path& path);

}  // namespace shakedown::stack
