// Builds a stack from its lock on another machine, which needs no Shakedown.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "stack/build/prepare.h"

namespace shakedown::stack {

struct RemoteBuild {
  // For `bash SCRIPT CACHE SOURCE [COPY]`. It installs the lock in CACHE/LOCK unless it is there, safely beside others
  // doing the same, and then makes COPY a private copy of it for one attempt: the runner's stack_folder, which the back
  // end deletes afterwards. SOURCE is the suite's folder there. It holds no secret. On failure its status is not 0, and
  // remote_build_failure() reads its output. The host needs flock, and uv, micromamba or the stack's Python with pip.
  std::string script;
  // Credentials, for the script's environment; never store them. Empty if the stack's URLs have none.
  std::map<std::string, std::string> secrets;
  // Wheels, folders and patches that it reads, relative to SOURCE. git may ignore them, so see that they are copied.
  std::vector<std::string> files;
};

// For the lock that job.stack.lock names. Blocks briefly. The script is empty for `system` and for an image stack.
RemoteBuild remote_build(const JobSpec& job, const PrepareOptions& options);
// `line` counts from the start of `output`, which is kept in `file`, if anywhere.
BuildFailure remote_build_failure(const JobSpec& job, std::string_view output, const fs::path& file = {});

}  // namespace shakedown::stack
