#include "report/stack_build.h"

#include <unistd.h>

#include <cstdio>

#include "app/stacks/build.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/selection.h"
#include "model/failure.h"

namespace shakedown::cli {
namespace {

struct StackBuildFlags {
  std::vector<std::string> names;
  Selection selection;
  bool update = false;
};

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

  const auto stacks = app::build_stacks(flags.selection, flags.names, flags.update, common);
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
