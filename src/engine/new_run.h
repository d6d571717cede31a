// Turns a plan into a stored run, or takes over one that was cut off.
#pragma once

#include <map>
#include <optional>

#include "engine/services.h"
#include "model/requests.h"
#include "suite/plan.h"

namespace shakedown::engine {

// Blocks. Rejects a plan that cannot run, before anything is stored.
store::OwnedRun create_run(Services& services, const suite::Plan& plan, const NewRun& request);

// What the first attempt of a planned job would submit, with made-up ids. Needs no store and no network.
std::string preview_manifest(Services& services, const suite::Plan& plan, size_t index);

// Nothing if another process owns the run.
std::optional<store::OwnedRun> take_over_run(Services& services, RunId id);

}  // namespace shakedown::engine
