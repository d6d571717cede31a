// Once a job has run, runs its old side, its repeats and its resume check in turn, and compares them.
#pragma once

#include <functional>
#include <memory>

#include "engine/against/baseline.h"
#include "engine/run.h"
#include "model/comparison/comparison.h"

namespace shakedown::engine {

struct AgainstHooks {
  std::shared_ptr<const Baseline> baseline;  // null: read it from the run's folder
  std::function<void(const JobRecord&, const Comparison&)> compared;
};

// A job that passed but is different from its old side becomes `regressed`.
Reviewer against_reviewer(AgainstHooks hooks);

}  // namespace shakedown::engine
