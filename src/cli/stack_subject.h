// What a word on the command line of `stack show`, `stack diff` or `stack check` stands for.
#pragma once

#include <string>
#include <vector>

#include "cli/selection.h"
#include "stack/build/prepare.h"
#include "stack/python/listing.h"

namespace shakedown::cli {

struct StackSubject {
  enum class Kind { stack, job, lock, folder, file, image };

  Kind kind = Kind::folder;
  std::string word;
  // For a stack, one job for each form that it takes across targets and the matrix; for a job, that job.
  std::vector<JobSpec> jobs;
  stack::PrepareOptions options;
};

// Adds --suite, -k and --var, which say where a stack's name is looked up. `selection` must outlive the command.
void add_stack_options(Command& command, Selection& selection);
// In this order: a stack of the suite, a path, a job's id, a lock's id, an image.
StackSubject find_stack_subject(const std::string& word, const Selection& selection, const Common& common);
// Prints its warnings. A stack that has no lock yet is built.
stack::Listing list_stack_subject(const StackSubject& subject);
[[noreturn]] void throw_build_failure(const stack::BuildFailure& failure);
// Whether the job takes whatever is on PATH.
inline bool is_system_stack(const JobSpec& job) { return job.work.stack.name == kSystemStack; }

}  // namespace shakedown::cli
