// Finds what will break in a set of Python packages, from its files alone: no Python is started and nothing is run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "model/stack/findings.h"

namespace shakedown::stack {

struct CheckOptions {
  // An image's files, unpacked. All other paths, and the targets of links, are then inside it.
  fs::path root;
  // The variables that jobs will have. LD_LIBRARY_PATH and PYTHONPATH are read, and an image's PATH and HOME.
  std::map<std::string, std::string> env;
  // False when jobs run on other machines, whose system libraries may differ: findings that rest on them are doubtful.
  bool same_system = true;
  // Each is a finding's name, or its rule, package or file name; `*` matches anything.
  std::vector<std::string> waivers;
  // Packages whose version the user forced, so that an unsatisfied requirement on them is only a warning.
  std::vector<std::string> overridden;
  // Files like data/stack/rules.yaml, read after it.
  std::vector<fs::path> rule_files;
};

// `folder` is a virtual environment, a conda environment or a site-packages folder. With a root it may be empty, for
// the Python on the image's PATH. Blocks, typically for well under a second. Throws an InputError for any other folder.
StackCheckResult check_stack(const fs::path& folder, const CheckOptions& options = {});

}  // namespace shakedown::stack
