// A stack that has been made ready for jobs, or why it could not be.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "model/failure.h"
#include "model/packages.h"

namespace shakedown {

// Why a stack cannot be used; the fields are those of a job's failure.
struct BuildFailure {
  Cause cause = Cause::none;
  std::string hint;
  fs::path file;  // the build's log, or the library at fault
  int64_t line = 0;
  std::string text;  // the resolver's reason

  Failure as_failure() const { return {.cause = cause, .hint = hint, .evidence = {{file, line, text}}}; }
};

struct PreparedStack {
  std::string lock;                            // its id; empty for `system`
  std::string image;                           // with its digest; empty if the stack has none
  Packages packages;                           // as locked
  std::map<std::string, std::string> servers;  // Pathways' images, with their digests if they could be pinned
  fs::path folder;  // the installed original, to look at but never to run jobs in; empty if there is none
  std::optional<BuildFailure> failure;
  std::vector<std::string> warnings;
  std::vector<PreparedStack> roles;  // one for each of the job's roles; empty for a role on the job's own stack
};

}  // namespace shakedown
