// Frees the disk that finished runs and unused stacks take. Verdicts and metrics stay in the store.
#pragma once

#include <optional>
#include <vector>

#include "engine/services.h"

namespace shakedown::engine {

// Left in a job's folder when its shared folder, which held HLO or profiles, is removed.
inline constexpr const char* kProgramsRemoved = "programs-removed";

struct Retention {
  Duration files{};   // a finished run's logs, output and reports, and an unused stack, are kept this long
  Duration shared{};  // and its shared folders this long
  size_t latest = 0;  // this many of the latest runs are kept whole
  bool dry_run = false;
  std::optional<Duration> stacks;  // for unused stacks, in place of `files`
};

// Blocks. Spares unfinished runs, and the output of earlier jobs that they need. `targets` are the suite's.
Garbage collect_garbage(Services& services, const Retention& retention, std::vector<TargetSpec> targets);

}  // namespace shakedown::engine
