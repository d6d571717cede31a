// Turns an `xpk workload create` or `create-pathways` command into a suite. The flags are those of xpk 1.16.
#pragma once

#include <string_view>

#include "suite/converted.h"
#include "suite/xpk/words.h"

namespace shakedown::suite {

// Variables in the command get their values from `environment`. A credential's value is never written.
ConvertedSuite suite_from_xpk(std::string_view command, const Environment& environment);

}  // namespace shakedown::suite
