// Shared folders below a target's `shared`, which is a path or a bucket's URL. Buckets are read with rclone.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backend/backend.h"
#include "base/process.h"

namespace shakedown::backend {

bool is_bucket(std::string_view shared);
std::string rclone_path(std::string_view url);
Program rclone_program(std::vector<std::string> arguments);
// Returns its output, which is empty for a folder that is not there. Blocks, and throws a SystemError.
std::string call_rclone(std::vector<std::string> arguments, std::string input = "");
// SHARED/shakedown-OWNER, which holds all of this home's. Blocks briefly, as does the next.
std::string shared_root(std::string_view shared, const fs::path& home);
// SHARED/shakedown-OWNER/RUN-JOB; empty if `shared` is.
std::string shared_below(std::string_view shared, const fs::path& home, const fs::path& local_folder);
// From now on, the job in `job_folder` has the place below `shared` that is the one in `owner_folder`'s.
void borrow_shared_place(const fs::path& job_folder, const fs::path& owner_folder);
// Whether `name` is a RUN-JOB whose shared folder `gc` has removed from the home.
bool is_given_up(std::string_view name, const fs::path& home);

// Rejects a job that needs a shared folder and has none, or has a bucket that cannot be read from here. Blocks.
void require_shared(const JobSpec& job);
// `present` are the files that the shared folder holds, or in a bucket those that this attempt wrote. Records that all
// others in launch.shared are earlier attempts' copies.
void note_earlier_copies(const Launch& launch, const std::vector<std::string>& present);
// Before the hosts start, since their runners cannot look into a bucket. Blocks; collect_bucket() reports its trouble.
void note_bucket(const std::string& url, const Launch& launch);
// Copies what this attempt wrote below `url` into launch.shared. These two block, and throw a SystemError.
void collect_bucket(const std::string& url, const Launch& launch);
// Removes the shared folders that have been given up, and names them.
std::vector<std::string> sweep_bucket(std::string_view shared, const fs::path& home, bool dry_run);

}  // namespace shakedown::backend
