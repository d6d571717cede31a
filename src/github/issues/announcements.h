// A change in what is broken, as an issue and as a chat message. Pure.
#pragma once

#include <string>
#include <vector>

#include "github/api/posting.h"
#include "github/issues/problems.h"
#include "suite/keys/github.h"

namespace shakedown::github {

// `run` made the change; 0 if none did.
Issue issue_for(const ProblemChange& change, const suite::GithubSettings& settings, const std::string& dashboard,
                RunId run);
// In Slack's markup. Empty if no state has changed.
std::string chat_text(const std::vector<ProblemChange>& changes, const std::string& dashboard, RunId run);

}  // namespace shakedown::github
