// What a word on the command line of `stack show`, `stack diff` or `stack check` stands for.
#pragma once

#include <string>
#include <vector>

#include "app/plans.h"
#include "model/stack/prepared.h"
#include "stack/build/prepare.h"

namespace shakedown::app {

struct StackSubject {
  enum class Kind { stack, job, lock, folder, file, image };

  Kind kind = Kind::folder;
  std::string word;
  // For a stack, one job for each form that it takes across targets and the matrix; for a job, that job.
  std::vector<JobSpec> jobs;
  stack::PrepareOptions options;
};

// In this order: a stack of the suite, a path, a job's id, a lock's id, an image.
StackSubject find_stack_subject(const std::string& word, const Selection& selection, const Caller& caller);

[[noreturn]] void throw_build_failure(const BuildFailure& failure);
// Whether the job takes whatever is on PATH.
inline bool is_system_stack(const JobSpec& job) { return job.work.stack.name == kSystemStack; }

}  // namespace shakedown::app
