// What is removed from the cache of stacks, by age and by size. All of it can be made again.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/files.h"
#include "base/time.h"

namespace shakedown::stack {

struct Swept {
  size_t stacks = 0;
  uintmax_t bytes = 0;
};

// Nothing removes the lock's installed stack while the result lives. No descriptor if it is not installed, or is just
// being removed. Only this one does not block.
Fd mark_in_use(const fs::path& cache, const std::string& lock);

// In bytes, from SHAKEDOWN_CACHE_LIMIT or else the default; nothing for no limit. Rejects a value that is no size.
std::optional<uintmax_t> cache_limit(const fs::path& cache);

// Removes the stacks and downloads that nothing has used since `before`, the copies that no job holds, and unfinished
// builds; and then what is over the limit.
Swept sweep_cache(const fs::path& cache, Time before, bool dry_run);
// Removes only what is over the limit, the least recently used first. It fails no build: what will not go stays.
void keep_cache_within_limit(const fs::path& cache);
// Returns their bytes. Locks stay: they are small, and old jobs name them.
uintmax_t sweep_build_logs(const fs::path& home, Time before, bool dry_run);

}  // namespace shakedown::stack
