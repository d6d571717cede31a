// Finds out which Python packages and which hardware a host has.
#pragma once

#include <string>

#include "protocol/attempt.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

// Asks the Python on this PATH where it finds packages, and lists them.
ObservedStack observe_stack(const Variables& variables);
// Lists the packages in the stack's folders, without starting Python.
ObservedStack list_packages(ObservedStack stack);
std::string stamp_of(const std::vector<std::string>& folders);

// "AMD EPYC, 2 cores, 24 GiB; 8 x NVIDIA H100".
std::string observe_hardware();

}  // namespace shakedown::runner
