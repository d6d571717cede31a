// FORWARD (reports): the whole file
#pragma once

#include "model/stack/version.h"

namespace shakedown::stack {
using shakedown::normalize_name;
using shakedown::Specifier;
using shakedown::SpecifierSet;
using shakedown::Version;
}  // namespace shakedown::stack
