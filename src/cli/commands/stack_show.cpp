#include <unistd.h>

#include "app/stacks/list.h"
#include "base/json.h"
#include "cli/selection.h"
#include "report/stack.h"

namespace shakedown::cli {

void add_stack_show(Command& root) {
  struct Flags {
    std::string subject;
    Selection selection;
  };
  auto flags = std::make_shared<Flags>();
  Command command =
      root.group("stack", "Build, inspect and compare stacks")
          .add("show", "List the packages of a stack, lock, job, folder or image", "shakedown stack show nightly");
  command
      .option("STACK", flags->subject,
              "A stack's name, a job's id, a lock, a folder, an image, or a file of pip's output")
      .required();
  add_stack_options(command, flags->selection);
  command.action([flags](const Common& common) {
    const auto listing = app::list_stack(flags->subject, flags->selection, common);
    if (common.json) {
      print_json(report::stack_listing_json(listing));
    } else {
      print(report::stack_listing_text(listing, report::Terminal::of(STDOUT_FILENO)));
    }
    return Exit::fine;
  });
}

}  // namespace shakedown::cli
