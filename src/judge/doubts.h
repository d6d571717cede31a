// What a job's doubts mean for its verdict.
#pragma once

#include <optional>

#include "model/doubt.h"
#include "model/failure.h"
#include "model/job_spec.h"

namespace shakedown::judge {

// Whether what the doubt may hide is something that the job is checked for. Every job is checked for a finite loss and
// for failed tests.
bool bears_on(const Doubt& doubt, const Checks& checks);

// The failure of a job that has held all its checks on the evidence that was read, if its doubts leave it no pass.
std::optional<Failure> judge_doubts(const Doubts& doubts, const Checks& checks);

}  // namespace shakedown::judge
