// Which of a host's files come back, and how they are unpacked.
#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "model/job_spec.h"

namespace shakedown::backend {

enum class JobFolder { output, shared };

// `names` are all the regular files of a folder, relative to it. Returns those that `collect` lets through; the shared
// folder's checkpoints stay put unless `include` names them.
std::vector<std::string> choose_files(std::vector<std::string> names, const FileSelection& collect, JobFolder from);

// Unpacks a .tar.gz from a host. Nothing lands outside `folder`, only regular files and folders stay, and their times
// are this moment. Blocks, and throws a SystemError if the archive is damaged or does not fit.
void unpack_collected(const fs::path& archive, const fs::path& folder);

}  // namespace shakedown::backend
