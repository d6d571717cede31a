// One host's part of an attempt, from `setup` to the result.
#pragma once

#include <string>

#include "protocol/attempt.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

// Writes the host's log and output into `folder`, which is absolute. No process that it started is left on return.
HostResult run_host(const AttemptSpec& spec, const std::string& folder, int host);

// The machine and the stack that a job with this specification would start on.
HostResult observe_host(const AttemptSpec& spec);

// The file in an attempt's folder that specifies this host.
std::string spec_path(const std::string& folder, int host);

}  // namespace shakedown::runner
