// What the local back end can do. It has no keys of its own.
#pragma once

#include "model/capabilities.h"

namespace shakedown {

inline constexpr Capabilities kLocalCapabilities{
    .isolation = Isolation::none, .runs_here = true, .sees_the_home = true, .inherits_variables = true};

}  // namespace shakedown
