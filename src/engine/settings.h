// How a run is carried out, from the options stored with it, so that a resumed run goes on in the same way.
#pragma once

#include "engine/against/reviewer.h"
#include "engine/run.h"

namespace shakedown::engine {

RunSettings settings_for(const RunRecord& run, AgainstHooks against = {});

}  // namespace shakedown::engine
