// A copy of the files of one commit, made without writing to the repository that it comes from.
#pragma once

#include <string>
#include <vector>

#include "base/process.h"

namespace shakedown {

struct Revision {
  fs::path repository;  // its top folder
  std::string commit;
};

// What git prints. Rejects a command that fails.
std::string git_output(const fs::path& folder, const std::vector<std::string>& arguments, const EnvChanges& env = {},
                       std::string input = "");
// The top folder of the work tree that holds this one. Where there is none, one rejects and the other gives nothing.
fs::path top_of_tree(const fs::path& folder);
fs::path top_of_tree_if_any(const fs::path& folder);
// Submodules too. `target` becomes a repository of its own that borrows the other's objects.
void check_out(const Revision& revision, const fs::path& target);

}  // namespace shakedown
