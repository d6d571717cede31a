// Finds slips in a test's `run` and `setup` that make bash run something else than what the suite seems to say.
#pragma once

#include <string>
#include <vector>

#include "base/yaml.h"

namespace shakedown::suite {

// Rejects a sure slip, and returns a warning for each doubtful one.
std::vector<std::string> check_script(const yaml::Node& script);

}  // namespace shakedown::suite
