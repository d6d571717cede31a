// The files of a job's folder, which the job wrote and so may be anything. No path and no link leads out of it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "base/json_fwd.h"
#include "model/records.h"

namespace shakedown::service::views {

// `path` is relative to the job's folder. No descriptor unless it names a regular file with no link on the way.
Fd open_job_file(const fs::path& job_folder, std::string_view path);
// The same, or for an absolute path the log of the stack's build that the job's failure cites.
Fd open_file_or_build_log(const fs::path& home, const JobRecord& job, std::string_view path);
// Of the files that the job's evidence, doubts and metrics name, those that can be opened, each with the path to open
// it by. The names are those of the last attempt; an earlier attempt's start with "../attempt-N/".
std::map<std::string, std::string> cited_files(const fs::path& home, const JobRecord& job);
// The entries of a folder, folders first; an empty path is the job's own. A 404 unless it is a folder as above.
Json folder_json(const fs::path& job_folder, std::string_view path);
// The relative path of a link that leads out, if there is one.
std::optional<std::string> link_that_leads_out(const fs::path& job_folder);

}  // namespace shakedown::service::views
