#include "app/cancel.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/console.h"

namespace shakedown::cli {
namespace {

struct CancelFlags : app::CancelRequest {
  bool cut_off = false;
};

Exit cancel_cut_off(const Common& common) {
  Console console(common.home());
  const auto runs = app::cancel_cut_off_runs(console.session(), [&](app::OpenRun& owned) { console.drive(owned); });
  if (common.json) {
    print_json({{"runs", runs}});
    return Exit::fine;
  }
  for (const RunId run : runs) print(fmt::format("Cancelled run {}.\n", run));
  if (runs.empty()) print("No run was cut off.\n");
  return Exit::fine;
}

Exit cancel_jobs(const CancelFlags& flags, const Common& common) {
  if (flags.cut_off && (flags.run || flags.job)) reject("--cut-off finds its runs by itself; leave out RUN and --job");
  if (flags.cut_off) return cancel_cut_off(common);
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
  const auto flags = std::make_shared<CancelFlags>();
  root.add("cancel", "Stop a run or one job, and wait until it has stopped", "shakedown cancel --job 41")
      .option("RUN", flags->run, "The run's id (default: the one that is unfinished)")
      .option("--job", flags->job, "Only this job")
      .flag("--cut-off", flags->cut_off, "Every unfinished run whose process is gone, and no other")
      .action([flags](const Common& common) { return cancel_jobs(*flags, common); });
}

}  // namespace shakedown::cli
