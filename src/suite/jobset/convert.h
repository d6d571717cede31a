// Turns rendered JobSets into a suite, with a test and a target for each.
#pragma once

#include <string_view>

#include "suite/converted.h"

namespace shakedown::suite {

// What has no key of its own goes into the target's patches, or else into the notes. No credential is copied.
ConvertedSuite suite_from_jobset(std::string_view bytes, std::string_view file);

}  // namespace shakedown::suite
