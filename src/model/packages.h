// A set of Python packages.
#pragma once

#include <map>
#include <string>

namespace shakedown {

// Normalised name (PEP 503) to version.
using Packages = std::map<std::string, std::string>;

}  // namespace shakedown
