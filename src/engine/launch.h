// What a back end is told of a job's latest attempt.
#pragma once

#include "backend/backend.h"
#include "model/records.h"

namespace shakedown::engine {

// All that the store knows: enough to attach to the attempt or stop it. A Run adds what only it knows.
backend::Launch stored_launch(const JobRecord& job);

}  // namespace shakedown::engine
