// What `doctor --probe` finds out on a host with no more than the runner, since an image may have no Python.
#pragma once

namespace shakedown::runner {

// Run by the job's script. Prints the device files that are there, and whether all hosts meet at the coordinator's
// address within `seconds`, as data/probe/probe.sh describes. Returns 1 if they do not.
int probe_host(int seconds);

}  // namespace shakedown::runner
