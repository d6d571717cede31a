// Where a suite's folder stands in git.
#pragma once

#include <string>

#include "model/records.h"

namespace shakedown::suite {

struct Checkout {
  GitState git;
  // `main` for a clean tree on the main branch, or outside git.
  Purpose purpose = Purpose::main;
  // On the main branch: its upstream, such as "origin/main", if that lacks the commit.
  std::string ahead_of;
};

bool is_pull_request_workflow();
bool is_scheduled_workflow();
Checkout inspect_checkout(const fs::path& folder);
// The branch that origin's HEAD names; without that, main or master. CI checks its tip out with no branch.
bool is_on_main_branch(const fs::path& folder, const GitState& git);

}  // namespace shakedown::suite
