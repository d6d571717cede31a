// What the check of a stack finds.
#pragma once

#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "model/failure.h"

namespace shakedown {

struct StackFinding {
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

struct StackCheckResult {
  std::vector<StackFinding> problems;  // definite; the one that a job would meet first stands first
  std::vector<StackFinding> warnings;  // doubtful
  std::vector<StackFinding> waived;
  std::string python;  // its version, if known
  size_t packages = 0;
  size_t libraries = 0;

  bool is_empty() const { return packages == 0 && libraries == 0; }
  // Adds what another form of the same stack has beyond this one.
  void include(const StackCheckResult& other);
};

// As `stack check --json` prints them.
void to_json(Json& json, const StackFinding& finding);
void to_json(Json& json, const StackCheckResult& result);

}  // namespace shakedown
