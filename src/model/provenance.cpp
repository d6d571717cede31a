#include "model/provenance.h"

#include "base/json.h"

namespace shakedown {

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
SHAKEDOWN_JSON(GitState, commit, branch, dirty)
SHAKEDOWN_JSON(Provenance, setup, run, env, own_env, python, changed_during_job, lock, image, git, machines, hardware,
               devices, servers)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace shakedown
