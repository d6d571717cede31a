// The keys of a stack that say how its image is built and published. Their rows are in stack.cpp.
#pragma once

#include "model/job_spec.h"
#include "suite/keys/fields.h"

namespace shakedown::suite {

void read_build_args(const Field& field, JobSpec& job);
void read_build_secrets(const Field& field, JobSpec& job);
void read_platforms(const Field& field, JobSpec& job);
// Once the stack's other keys are read.
void read_publish(const Field& field, StackSpec& stack);

}  // namespace shakedown::suite
