#include "app/stacks/check.h"

#include "app/stacks/subject.h"
#include "base/error.h"
#include "base/process.h"
#include "model/stack/prepared.h"
#include "stack/check/check.h"
#include "stack/image/unpack.h"

namespace shakedown::app {
namespace {

StackCheckResult check_as_asked(const fs::path& folder, stack::CheckOptions options, const StackCheckRequest& request) {
  options.waivers.insert(options.waivers.end(), request.waivers.begin(), request.waivers.end());
  options.rule_files.insert(options.rule_files.end(), request.rules.begin(), request.rules.end());
  options.same_system = options.same_system && !request.other_hosts;
  return stack::check_stack(folder, options);
}

stack::CheckOptions options_of_this_shell() {
  stack::CheckOptions options;
  for (const char* name : {"PATH", "HOME", "LD_LIBRARY_PATH"}) options.env[name] = get_env(name).value_or("");
  return options;
}

bool is_unpacked_image(const fs::path& folder) {
  std::error_code ignored;
  const auto has = [&](const char* name) { return fs::exists(folder / name, ignored); };
  return has("usr/bin") && has("etc") && !has("conda-meta") && !has("pyvenv.cfg");
}

// A stack that cannot be built is broken, unless the network or this machine is at fault.
StackFinding finding_of_failed_build(const BuildFailure& failure) {
  if (blame_of(failure.cause) == Blame::infra) throw_build_failure(failure);
  return {.rule = "build",
          .cause = failure.cause,
          .file = failure.file,
          .summary = failure.text,
          .details = {failure.hint}};
}

// Each form of the stack is built and checked as a run would do it.
StackCheckResult check_stack_forms(StackSubject subject, const StackCheckRequest& request, const Caller& caller) {
  StackCheckResult all;
  subject.options.inspect = [&](const fs::path& folder, const stack::CheckOptions& options) {
    all.include(check_as_asked(folder, options, request));
  };
  for (const JobSpec& job : subject.jobs) {
    if (is_system_stack(job)) return check_as_asked("", options_of_this_shell(), request);
    if (subject.kind == StackSubject::Kind::job && job.work.stack.lock.empty()) {
      reject("job {} has no lock that its stack could be built from", subject.word);
    }
    const PreparedStack prepared = stack::prepare(job, subject.options);
    for (const std::string& warning : prepared.warnings) caller.warn(warning);
    if (prepared.failure) all.problems.push_back(finding_of_failed_build(*prepared.failure));
  }
  return all;
}

}  // namespace

StackCheckResult check_stack_subject(const StackCheckRequest& request, const Caller& caller) {
  if (!request.root.empty()) return check_as_asked(request.subject, {.root = request.root}, request);
  if (request.subject.empty())
    reject("name a stack, a folder or an image to check, as in `shakedown stack check .venv`");
  const StackSubject subject = find_stack_subject(request.subject, request.selection, caller);
  switch (subject.kind) {
    case StackSubject::Kind::stack:
    case StackSubject::Kind::job:
      return check_stack_forms(subject, request, caller);
    case StackSubject::Kind::folder:
      if (is_unpacked_image(subject.word)) return check_as_asked("", {.root = subject.word}, request);
      return check_as_asked(subject.word, options_of_this_shell(), request);
    case StackSubject::Kind::image: {
      const stack::UnpackedImage image = stack::unpack_image(subject.word, subject.options);
      return check_as_asked("", {.root = image.root, .env = image.env}, request);
    }
    default:
      reject("{} has no installed files to check; give a stack's name, a job's id, a folder or an image", subject.word);
  }
}

}  // namespace shakedown::app
