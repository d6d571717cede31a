// A status belongs to a commit, which several pull requests can have as their head. Pure.
#pragma once

#include <optional>
#include <vector>

#include "github/api/posting.h"
#include "github/gate/pull.h"

namespace shakedown::github {

// What one pull request's round would have the status say.
struct Claim {
  int64_t pull = 0;
  bool open = true;
  Round::Stage stage = Round::Stage::none;
  Status status;
};

// A failure wins, and a success needs every open round that has started. Nothing if the status is to stay: a round that
// waits, was dropped or is closed never replaces a verdict.
std::optional<Claim> prevailing_claim(const std::vector<Claim>& claims, bool verdict_shown);

}  // namespace shakedown::github
