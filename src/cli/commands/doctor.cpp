#include "app/doctor.h"

#include <unistd.h>

#include <algorithm>
#include <functional>

#include "cli/console.h"
#include "cli/selection.h"
#include "report/upkeep.h"

namespace shakedown::cli {
namespace {

struct DoctorFlags {
  Selection selection;
  std::vector<std::string> targets;
  bool probe = false;
};

Exit run_doctor(const DoctorFlags& flags, const Common& common) {
  const suite::Plan plan = load_selection(flags.selection, common);
  Console console(common.home(plan.file().parent_path()));
  std::function<void(app::OpenRun&)> drive;
  if (flags.probe) drive = [&](app::OpenRun& run) { console.drive(run); };
  const auto found = app::examine_targets(console.session(), plan, flags.targets, drive);
  print(report::doctor_report(found, report::Terminal::of(STDOUT_FILENO), common.json));
  return std::ranges::all_of(found, &report::Examined::ok) ? Exit::fine : Exit::finding;
}

}  // namespace

void add_doctor(Command& root) {
  const auto flags = std::make_shared<DoctorFlags>();
  Command command = root.add("doctor", "Check that a suite's targets can take its jobs, without running any",
                             "shakedown doctor --target a3plus");
  add_selection_options(command, flags->selection);
  command.option("--target", flags->targets, "Only this target; may be repeated")
      .flag("--probe", flags->probe,
            "Also run one tiny job on each target, to try its devices, its network and its files")
      .action([flags](const Common& common) { return run_doctor(*flags, common); });
}

}  // namespace shakedown::cli
