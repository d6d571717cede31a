#include "app/cancel.h"

#include "base/json.h"
#include "base/text.h"
#include "cli/console.h"

namespace shakedown::cli {
namespace {

Exit cancel_jobs(const app::CancelRequest& flags, const Common& common) {
  store::Store::open_existing(common.home());
  Console console(common.home());
  const auto [run, open] = app::cancel(console.session(), flags, [&](app::OpenRun& owned) { console.drive(owned); });
  if (common.json) {
    print_json({{"run", run}, {"cancelled", open}});
  } else {
    print(open.empty() ? "No job was left to cancel.\n"
                       : fmt::format("Cancelled {} of run {}.\n", count_of(open.size(), "job"), *run));
  }
  return Exit::fine;
}

}  // namespace

void add_cancel(Command& root) {
  const auto flags = std::make_shared<app::CancelRequest>();
  root.add("cancel", "Stop a run or one job, and wait until it has stopped", "shakedown cancel --job 41")
      .option("RUN", flags->run, "The run's id (default: the one that is unfinished)")
      .option("--job", flags->job, "Only this job")
      .action([flags](const Common& common) { return cancel_jobs(*flags, common); });
}

}  // namespace shakedown::cli
