#include <unistd.h>

#include "app/stacks/check.h"
#include "base/json.h"
#include "cli/selection.h"
#include "report/stack.h"

namespace shakedown::cli {
namespace {

struct StackCheckFlags : app::StackCheckRequest {
  bool all = false;
};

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
    const auto result = check_stack_subject(*flags, common);
    if (common.json) {
      print_json(result);
    } else {
      print(report::stack_check_text(result, flags->all, report::Terminal::of(STDOUT_FILENO)));
    }
    return !result.problems.empty() ? Exit::finding : result.is_empty() ? Exit::no_finding : Exit::fine;
  });
}

}  // namespace shakedown::cli
