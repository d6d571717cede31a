// Finds what will break in a set of Python packages, from its files alone: no Python is started and nothing is run.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/json_fwd.h"
#include "model/failure.h"

namespace shakedown::stack {

struct Finding {
  std::string rule{};  // "missing-symbol"; docs/stack-check.md lists them
  Cause cause{};       // one of blame `stack`
  std::string package{};
  std::string file{};    // inside the image, for an image
  std::string symbol{};  // mangled
  std::string summary{};
  std::vector<std::string> details{};  // sentences that explain it and say what to do

  // What a suite waives it by: "missing-symbol:tensorflow-text".
  std::string name() const;
  // The summary and the details as one paragraph.
  std::string hint() const;
};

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

struct CheckResult {
  std::vector<Finding> problems;  // definite; the one that a job would meet first stands first
  std::vector<Finding> warnings;  // doubtful
  std::vector<Finding> waived;
  std::string python;  // its version, if known
  size_t packages = 0;
  size_t libraries = 0;

  bool is_empty() const { return packages == 0 && libraries == 0; }
  // Adds what another form of the same stack has beyond this one.
  void include(const CheckResult& other);
};

// `folder` is a virtual environment, a conda environment or a site-packages folder. With a root it may be empty, for
// the Python on the image's PATH. Blocks, typically for well under a second. Throws an InputError for any other folder.
CheckResult check_stack(const fs::path& folder, const CheckOptions& options = {});

// As `stack check --json` prints them.
void to_json(Json& json, const Finding& finding);
void to_json(Json& json, const CheckResult& result);

}  // namespace shakedown::stack
