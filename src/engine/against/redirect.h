// Turns the old side's paths from the user's tree to the old checkout, so that it does not run the new code.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/against/trees.h"
#include "model/job_spec.h"

namespace shakedown::engine {

// A path in a script or a variable that leads into the current tree.
struct PathMention {
  size_t at = 0;
  size_t size = 0;
  std::string name;  // in that tree
};
std::vector<PathMention> paths_into(const Trees& trees, std::string_view text);

// In its scripts, `workdir`, stack and variables, inherited ones too, and in the old checkout's shell scripts. Paths of
// virtual environments and untracked data stay. Does nothing for a target that cannot see the old checkout. Blocks.
void redirect_to_old_tree(const Trees& trees, JobSpec& old);

}  // namespace shakedown::engine
