// The fixtures of a pull request's job. They run on the server, so a fork has only the base branch's. Pure.
#pragma once

#include <map>
#include <set>
#include <string>

#include "github/gate/bar.h"

namespace shakedown::github {

// By the name of a fixture of the base branch.
using FixtureSecrets = std::map<std::string, std::set<std::string>>;

// `held` has the fixtures of the base branch's job, if there is one.
void hold_fixtures(const JobSpec& proposed, bool fork, const FixtureSecrets& granted, HeldJob& held);

}  // namespace shakedown::github
