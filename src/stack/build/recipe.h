// A stack's definition, read into what the resolver needs: requirements files opened, options and sources set apart.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "stack/build/builder.h"
#include "stack/build/lock.h"

namespace shakedown::stack {

struct SourceRequirement {
  Origin origin;
  std::string extras;  // with their brackets
  std::string marker;
};

// URLs are kept without their credentials, which the builder knows.
struct Recipe {
  StackSpec spec;
  std::string platform;
  std::vector<std::string> extras;        // JAX's, for the accelerator
  std::vector<std::string> requirements;  // PEP 508
  std::vector<SourceRequirement> sources;
  std::vector<std::string> constraints;
  std::vector<std::string> overrides;
  std::vector<std::string> build_options;                  // --no-binary and --only-binary lines
  std::map<std::string, std::vector<std::string>> hashes;  // from --hash, by package
  Indexes indexes;
  bool pre = false;
  std::vector<Recipe> built_on;

  bool has_packages() const { return !requirements.empty() || !sources.empty(); }
};

// What a job's target and accelerator ask of its stack.
struct TargetNeeds {
  std::string platform;
  std::vector<std::string> extras;
};
TargetNeeds target_needs(const JobSpec& job);

Recipe read_recipe(Builder& builder, const JobSpec& job);
// Changes with anything that bears on resolving, but for the content of local wheels, projects and patches.
std::string definition_hash(const Recipe& recipe);
// Changes with that content.
std::string inputs_hash(Builder& builder, const Recipe& recipe);
// The digest that an origin's local files have now.
std::string origin_digest(Builder& builder, const Origin& origin);

// "linux/amd64" or "linux/arm64".
std::string native_platform();

}  // namespace shakedown::stack
