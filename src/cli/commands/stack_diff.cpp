#include <unistd.h>

#include "app/stacks/list.h"
#include "base/error.h"
#include "base/json.h"
#include "cli/selection.h"
#include "report/stack.h"

namespace shakedown::cli {

void add_stack_diff(Command& root) {
  struct Flags {
    std::string before;
    std::string after;
    Selection selection;
  };
  auto flags = std::make_shared<Flags>();
  Command command = root.group("stack", "Build, inspect and compare stacks")
                        .add("diff", "Compare the packages of two stacks, locks, jobs or pasted lists",
                             "shakedown stack diff stable nightly");
  command.option("BEFORE", flags->before, "Anything that `stack show` takes; - is standard input").required();
  command.option("AFTER", flags->after, "The same").required();
  add_stack_options(command, flags->selection);
  command.action([flags](const Common& common) {
    const auto diff = app::compare_stacks(flags->before, flags->after, flags->selection, common);
    if (common.json) {
      print_json(report::stack_diff_json(diff));
    } else {
      print(report::stack_diff_text(diff, report::Terminal::of(STDOUT_FILENO)));
    }
    return !diff.changes.empty() ? Exit::finding : diff.is_undecided() ? Exit::no_finding : Exit::fine;
  });
}

}  // namespace shakedown::cli
