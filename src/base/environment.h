// Keeps Shakedown's own credentials from the jobs and tools that it starts.
#pragma once

#include <string>

namespace shakedown {

// Removes it from the environment, and from what /proc shows of that. Not once other threads have started.
std::string take_variable(const char* name);

}  // namespace shakedown
