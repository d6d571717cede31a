// A stack as a suite asks for it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "base/time.h"

namespace shakedown {

inline constexpr const char* kSystemStack = "system";

struct GitSource {
  std::string url;
  std::string ref;  // a branch, a tag or a commit; empty: the default branch
  std::string subdirectory;
  std::vector<std::string> patches;
  std::vector<std::string> extras;

  bool operator==(const GitSource&) const = default;
};

// Where a secret of an image's build is read: one of the two.
struct BuildSecret {
  std::string env;
  std::string file;

  bool operator==(const BuildSecret&) const = default;
};

// The tags that move to a stack's image once its tests have passed.
struct PublishRule {
  std::vector<std::string> tags;      // each with its repository
  std::vector<std::string> tests;     // that must have run; none: all that use the stack
  std::vector<std::string> untested;  // platforms that may be in the index although no job runs on them

  bool operator==(const PublishRule&) const = default;
};

// Paths are relative to the suite's folder.
struct StackSpec {
  std::string name = kSystemStack;
  std::string python;
  std::vector<std::string> pip;
  bool pre = false;
  std::vector<std::string> indexes;
  std::vector<std::string> requirements;  // files
  std::vector<std::string> constraints;   // each a requirement or a file, as are the overrides
  std::vector<std::string> overrides;
  std::string as_of;  // a date
  std::vector<GitSource> git;
  std::vector<std::string> conda;
  std::vector<std::string> channels;

  std::string image;
  std::string containerfile;
  std::string context;
  std::string setup;
  std::map<std::string, std::string> setup_env;  // the stack's `env`, if it has a `setup`
  std::string registry;
  std::string stage;
  std::map<std::string, std::string> build_args;
  std::map<std::string, std::string> stack_args;     // those that are another stack's image: its name
  std::vector<StackSpec> built_on;                   // those stacks
  std::map<std::string, BuildSecret> build_secrets;  // by id
  bool build_ssh = false;
  // These two have no bearing on a job, and are not stored with it.
  std::vector<std::string> platforms;
  PublishRule publish;

  std::map<std::string, std::string> pathways;  // the images of its "server", "proxy" and "sidecar"

  std::optional<Duration> refresh;
  std::vector<std::string> imports;
  std::vector<std::string> waive;
  std::map<std::string, std::string> verify;  // package, or "python", to a PEP 440 specifier
  std::string lock;                           // a lock's id, once a run has resolved the stack

  bool has_image() const { return !image.empty() || !containerfile.empty(); }
  // It asks for no software, so jobs run with what is on PATH.
  bool is_system() const {
    return python.empty() && pip.empty() && requirements.empty() && git.empty() && conda.empty() && !has_image() &&
           lock.empty();
  }
  bool operator==(const StackSpec&) const = default;
};

// The variables that hold the secrets of its build, and of those that it is built on.
std::vector<std::string> build_secret_variables(const StackSpec& stack);

void to_json(Json& json, const BuildSecret& value);
void from_json(const Json& json, BuildSecret& value);
void to_json(Json& json, const GitSource& value);
void from_json(const Json& json, GitSource& value);
// Without the credentials in its URLs.
void to_json(Json& json, const StackSpec& value);
void from_json(const Json& json, StackSpec& value);

}  // namespace shakedown
