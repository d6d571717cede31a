#include <unistd.h>

#include "base/error.h"
#include "base/json.h"
#include "base/process.h"
#include "cli/stack_subject.h"
#include "model/failure.h"
#include "report/stack.h"
#include "stack/image/unpack.h"

namespace shakedown::cli {
namespace {

struct StackCheckFlags {
  std::string subject;
  Selection selection;
  std::string root;
  std::vector<std::string> waivers;
  std::vector<std::string> rules;
  bool other_hosts = false;
  bool all = false;
};

stack::CheckResult check_with_flags(const fs::path& folder, stack::CheckOptions options, const StackCheckFlags& flags) {
  options.waivers.insert(options.waivers.end(), flags.waivers.begin(), flags.waivers.end());
  options.rule_files.insert(options.rule_files.end(), flags.rules.begin(), flags.rules.end());
  options.same_system = options.same_system && !flags.other_hosts;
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
stack::Finding finding_of_failed_build(const stack::BuildFailure& failure) {
  if (blame_of(failure.cause) == Blame::infra) throw_build_failure(failure);
  return {.rule = "build",
          .cause = failure.cause,
          .file = failure.file,
          .summary = failure.text,
          .details = {failure.hint}};
}

// Each form of the stack is built and checked as a run would do it.
stack::CheckResult check_stack_forms(StackSubject subject, const StackCheckFlags& flags) {
  stack::CheckResult all;
  subject.options.inspect = [&](const fs::path& folder, const stack::CheckOptions& options) {
    all.include(check_with_flags(folder, options, flags));
  };
  for (const JobSpec& job : subject.jobs) {
    if (is_system_stack(job)) return check_with_flags("", options_of_this_shell(), flags);
    if (subject.kind == StackSubject::Kind::job && job.work.stack.lock.empty()) {
      reject("job {} has no lock that its stack could be built from", subject.word);
    }
    const stack::PreparedStack prepared = stack::prepare(job, subject.options);
    for (const std::string& warning : prepared.warnings) warn(warning);
    if (prepared.failure) all.problems.push_back(finding_of_failed_build(*prepared.failure));
  }
  return all;
}

stack::CheckResult check_stack_subject(const StackCheckFlags& flags, const Common& common) {
  if (!flags.root.empty()) return check_with_flags(flags.subject, {.root = flags.root}, flags);
  if (flags.subject.empty()) reject("name a stack, a folder or an image to check, as in `shakedown stack check .venv`");
  const StackSubject subject = find_stack_subject(flags.subject, flags.selection, common);
  switch (subject.kind) {
    case StackSubject::Kind::stack:
    case StackSubject::Kind::job:
      return check_stack_forms(subject, flags);
    case StackSubject::Kind::folder:
      if (is_unpacked_image(subject.word)) return check_with_flags("", {.root = subject.word}, flags);
      return check_with_flags(subject.word, options_of_this_shell(), flags);
    case StackSubject::Kind::image: {
      const stack::UnpackedImage image = stack::unpack_image(subject.word, subject.options);
      return check_with_flags("", {.root = image.root, .env = image.env}, flags);
    }
    default:
      reject("{} has no installed files to check; give a stack's name, a job's id, a folder or an image", subject.word);
  }
}

}  // namespace

void add_stack_check(Command& root) {
  auto flags = std::make_shared<StackCheckFlags>();
  Command command = root.group("stack", "Build, inspect and compare stacks")
                        .add("check", "Find what will break in a stack, without running anything in it",
                             "shakedown stack check .venv");
  command
      .option("STACK", flags->subject, "A stack's name, a job's id, an environment, a site-packages folder or an image")
      .option("--root", flags->root, "Look inside this unpacked image")
      .option("--waive", flags->waivers, "Set a finding aside, by its name, rule, package or file; may be repeated")
      .option("--rules", flags->rules, "A file that adds to the built-in rules; may be repeated")
      .flag("--other-hosts", flags->other_hosts, "Jobs run elsewhere, so this machine's libraries prove nothing")
      .flag("--all", flags->all, "Explain every finding, waived ones too");
  add_stack_options(command, flags->selection);
  command.action([flags](const Common& common) {
    const stack::CheckResult result = check_stack_subject(*flags, common);
    if (common.json) {
      print_json(result);
    } else {
      print(report::stack_check_text(result, flags->all, report::Terminal::of(STDOUT_FILENO)));
    }
    return !result.problems.empty() ? Exit::finding : result.is_empty() ? Exit::no_finding : Exit::fine;
  });
}

}  // namespace shakedown::cli
