// `run --comment`: the gate's comment, posted by a workflow of GitHub Actions.
#pragma once

#include <optional>
#include <string>

#include "github/options.h"
#include "store/store.h"

namespace shakedown::github {

struct Workflow {
  Credentials credentials;
  std::string repository;
  std::string name;
  int64_t pull = 0;  // 0 for an event that is not a pull request's
  std::string head;
  std::string url;  // of the workflow's run
};

// Takes the token out of the environment, as take_credentials does. Rejects a start outside Actions or with no token.
Workflow take_workflow(const std::string& name);
// Blocks, and waits a minute at most for GitHub. Returns why no comment was posted, if none was.
std::optional<std::string> comment_from(const Workflow& workflow, store::Store& store, const RunRecord& run);

}  // namespace shakedown::github
