#include "report/stack_build.h"

#include <unistd.h>

#include <cstdio>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/selection.h"
#include "model/failure.h"
#include "stack/build/recipe.h"
#include "stack/build/selection.h"
#include "store/store.h"

namespace shakedown::cli {
namespace {

struct StackBuildFlags {
  std::vector<std::string> names;
  Selection selection;
  bool update = false;
};

report::BuiltStack build_one_stack(JobSpec job, const stack::PrepareOptions& options) {
  auto [platform, extras] = stack::target_needs(job);
  report::BuiltStack built{job.work.stack.name, std::move(platform), std::move(extras)};
  if (const auto before = stack::find_lock(options.home, stack::last_lock(job, options)))
    built.before = packages_of(*before);
  built.prepared = stack::prepare(job, options);
  if (!built.prepared.failure && built.prepared.lock.empty()) {
    built.prepared.failure = {
        .cause = Cause::image_pull,
        .hint = "a lock needs the image's digest; log in to its registry here, with buildah, podman or docker",
        .text = join(std::exchange(built.prepared.warnings, {}), "; ")};
  }
  for (const std::string& warning : built.prepared.warnings) warn(warning);
  job.work.stack.lock = built.prepared.lock;
  if (!built.prepared.failure) built.lock_file = stack::keep_lock(job, options);
  return built;
}

Exit exit_for_builds(const std::vector<report::BuiltStack>& stacks) {
  Exit exit = Exit::fine;
  for (const report::BuiltStack& built : stacks) {
    if (!built.prepared.failure) continue;
    if (blame_of(built.prepared.failure->cause) != Blame::infra) return Exit::finding;
    exit = Exit::no_finding;
  }
  return exit;
}

Exit run_stack_build(StackBuildFlags flags, const Common& common) {
  // As with `run`, the suite may come first. No stack's name has a slash in it.
  const auto is_suite = [](const std::string& word) {
    return word == "." || word == ".." || contains(word, "/") || word.ends_with(".yaml") || word.ends_with(".yml");
  };
  if (const auto path = std::ranges::find_if(flags.names, is_suite);
      path != flags.names.end() && flags.selection.suite.empty()) {
    flags.selection.suite = *path;
    flags.names.erase(path);
  }
  const suite::Plan plan = load_suite(flags.selection);
  const std::vector<JobSpec> forms = stack::stack_forms(plan, flags.names);
  const stack::PrepareOptions options{
      .home = common.home(plan.file().parent_path()),
      .cache = cache_folder(),
      .update = flags.update,
      .progress = [](const std::string& step) { std::fputs((printable_line(step) + "\n").c_str(), stderr); }};
  store::Store::make_home(options.home);

  std::vector<report::BuiltStack> stacks;
  std::map<std::string, std::vector<JobSpec>> by_name;
  for (const JobSpec& job : forms) {
    stacks.push_back(build_one_stack(job, options));
    by_name[job.work.stack.name].push_back(job);
  }
  for (const report::BuiltStack& built : stacks) {
    if (built.prepared.failure) by_name.erase(built.name);
  }
  for (const auto& [name, jobs] : by_name) stack::prune_lock_files(jobs, options);

  if (common.json) {
    print_json(report::built_stacks_json(stacks));
  } else {
    print(report::built_stacks_text(stacks, report::Terminal::of(STDOUT_FILENO)));
  }
  return exit_for_builds(stacks);
}

}  // namespace

void add_stack_build(Command& root) {
  auto flags = std::make_shared<StackBuildFlags>();
  root.group("stack", "Build, inspect and compare stacks")
      .add("build", "Build and check stacks, and write their lock files", "shakedown stack build nightly --update")
      .option("STACK", flags->names, "Stacks' names; by default, all")
      .option("--suite", flags->selection.suite, "The suite file or its folder")
      .option("--var", flags->selection.vars, "Set one of the suite's vars, as NAME=VALUE")
      .flag("--update", flags->update, "Resolve again, and move the locks to the newest that the stacks allow")
      .action([flags](const Common& common) { return run_stack_build(*flags, common); });
}

}  // namespace shakedown::cli
