// Writes JSON values as YAML, through libyaml's emitter.
#pragma once

#include <string>
#include <string_view>

#include "base/json_fwd.h"

namespace shakedown::yaml {

// One document in block style. Text of several lines, or under a key named `script_key`, is written as a literal block.
std::string dump(const Json& value, std::string_view script_key = "");

}  // namespace shakedown::yaml
