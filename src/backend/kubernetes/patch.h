// Changing a manifest.
#pragma once

#include <string>

#include "base/json_fwd.h"

namespace shakedown::backend::kubernetes {

// Maps merge by key, and null removes. In a list whose items have names, an item merges with the one of its name, or
// with the one in its position if it has none; `$patch: delete` removes it. Other lists are replaced.
void merge_into(Json& base, const Json& changes);
// `patch` is a map for merge_into(), or a JSON Patch; empty for none. `key` names it in the InputError.
void apply_patch(Json& base, const std::string& patch, std::string_view key);

}  // namespace shakedown::backend::kubernetes
