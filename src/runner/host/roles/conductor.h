// Host 0's part in a job with roles: it hears how far each host has got, and tells all how far each role has.
#pragma once

#include <string>
#include <vector>

#include "protocol/roles.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

// Returns once it has told all hosts that the work is done, or that a role has failed.
void conduct(int listener, const std::vector<RolePart>& roles, const std::string& token);

}  // namespace shakedown::runner
