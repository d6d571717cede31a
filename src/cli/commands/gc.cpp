#include "app/gc.h"

#include "base/error.h"
#include "cli/console.h"
#include "cli/durations.h"
#include "cli/selection.h"
#include "report/upkeep.h"

namespace shakedown::cli {
namespace {

struct GcFlags {
  Selection selection;
  std::string older_than = "30d";
  std::string shared_older_than = "0";
  std::string stacks_older_than;
  std::vector<std::string> forgotten_fixtures;
  int keep = 0;
  bool dry_run = false;
};

// A broken suite that nobody named must not keep the disk from being freed.
std::vector<TargetSpec> targets_to_sweep(const Selection& selection, const Common& common) {
  if (selection.suite.empty() && !fs::exists(suite_file_of(selection))) return {};
  try {
    return app::targets_of(load_suite(selection, common));
  } catch (const InputError& error) {
    if (!selection.suite.empty()) throw;
    warn(error.what());
    return {};
  }
}

Exit run_gc(const GcFlags& flags, const Common& common) {
  if (flags.keep < 0) reject("--keep must be 0 or more, but it is {}", flags.keep);
  Retention retention{duration_flag("--older-than", flags.older_than),
                      duration_flag("--shared-older-than", flags.shared_older_than), static_cast<size_t>(flags.keep),
                      flags.dry_run};
  if (!flags.stacks_older_than.empty())
    retention.stacks = duration_flag("--stacks-older-than", flags.stacks_older_than);
  retention.forgotten_fixtures = flags.forgotten_fixtures;
  Console console(common.home(suite_file_of(flags.selection).parent_path()));
  const Garbage collected =
      app::collect_garbage(console.session(), retention, targets_to_sweep(flags.selection, common));
  for (const std::string& warning : collected.warnings) warn(warning);
  print(report::gc_report(collected, flags.dry_run, common.json));
  return collected.warnings.empty() ? Exit::fine : Exit::no_finding;
}

}  // namespace

void add_gc(Command& root) {
  const auto flags = std::make_shared<GcFlags>();
  root.add("gc", "Remove finished runs' shared folders, old runs' files, unused stacks and expired resources",
           "shakedown gc --older-than 7d --keep 3")
      .option("SUITE", flags->selection.suite, "The suite whose state and targets to clean")
      .option("--older-than", flags->older_than,
              "Age at which logs, output, reports and unused stacks go (default: 30d)")
      .option("--shared-older-than", flags->shared_older_than, "Age at which shared folders go (default: 0)")
      .option("--stacks-older-than", flags->stacks_older_than, "Another age for unused stacks")
      .option("--keep", flags->keep, "Leave this many of the latest runs whole")
      .option("--forget-fixture", flags->forgotten_fixtures, "A fixture whose `down` fails has been removed by hand")
      .flag("-n,--dry-run", flags->dry_run, "Only say what would go")
      .action([flags](const Common& common) { return run_gc(*flags, common); });
}

}  // namespace shakedown::cli
