// The images of Pathways' servers, which must match a stack's JAX and so are locked with it.
#pragma once

#include <map>
#include <string>

#include "stack/build/recipe.h"

namespace shakedown::stack {

using ServerImages = std::map<std::string, std::string>;  // by their keys in the stack

// Each that `kept` lacks is looked up. One that cannot be reached from here is left out, as a cluster has its own
// logins.
ServerImages pin_servers(Builder& builder, const Recipe& recipe, ServerImages kept = {});
// What jobs are to run: those that are pinned, and with a warning the others as they are written.
ServerImages servers_to_run(Builder& builder, const Recipe& recipe, ServerImages pinned);

}  // namespace shakedown::stack
