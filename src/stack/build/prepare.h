// Makes a stack ready for jobs. These functions block, and are safe from several threads and processes at once.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/files.h"
#include "model/job_spec.h"
#include "model/stack/prepared.h"

namespace shakedown::stack {

// Beside the suite; holds the lock files that can be committed.
inline constexpr const char* kLockFolder = "shakedown.locks";

// What has been looked up in one run, so that all its jobs see one image for a tag, and one commit for a branch.
struct RunMemory {
  std::mutex mutex;
  std::map<std::string, std::string> answers;
};

struct CheckOptions;

struct PrepareOptions {
  fs::path home;   // keeps the locks and the build logs
  fs::path cache;  // keeps what can be built again
  const std::atomic<bool>* cancelled = nullptr;
  bool update = false;  // resolve again, whatever locks there are; later runs see the result only after keep_lock()
  // If set, it is called in place of the check before launch, with what that would have been given.
  std::function<void(const fs::path& folder, const CheckOptions&)> inspect;
  // Told of each slow step, on the thread that prepares.
  std::function<void(const std::string&)> progress;
  // If set, it gains a mark_in_use() of what is installed. One made after prepare() has returned could come too late.
  std::shared_ptr<std::vector<Fd>> marks;
  std::shared_ptr<RunMemory> memory = std::make_shared<RunMemory>();  // use copies of one value for a whole run
};

// Jobs with the same key share one call of prepare() in a run.
std::string preparation_key(const JobSpec& job);
// Resolves the job's stack for its target, or takes the lock that job.stack.lock names; builds it; checks it.
PreparedStack prepare(const JobSpec& job, const PrepareOptions& options);

// Writes the lock that job.stack.lock names to the stack's lock file, and returns that. Throws an InputError if the
// lock pins too little.
fs::path keep_lock(const JobSpec& job, const PrepareOptions& options);
// Drops from these jobs' lock files what was resolved for other definitions or targets than theirs.
void prune_lock_files(const std::vector<JobSpec>& jobs, const PrepareOptions& options);
// The lock that the job's stack has in its lock file, or else had last; nothing is resolved. Empty if there is none.
std::string last_lock(const JobSpec& job, const PrepareOptions& options);

// Gives `holder` (an attempt's folder) the sole use of an installed copy of the lock, making one if all are in use, and
// returns the virtual environment; an empty path if the stack has none. The lease outlives this process, and asking
// again for the same holder gives the same copy.
fs::path lease(const std::string& lock, const fs::path& holder, const PrepareOptions& options);
// Ends the holder's lease, if any. A copy that was changed is thrown away, so that no other job sees the change.
void end_lease(const std::string& lock, const fs::path& holder, const PrepareOptions& options);

}  // namespace shakedown::stack
