#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "cli/selection.h"
#include "cli/session.h"
#include "report/upkeep.h"

namespace shakedown::cli {
namespace {

struct DoctorFlags {
  Selection selection;
  std::vector<std::string> targets;
};

std::vector<TargetSpec> targets_to_examine(const suite::Plan& plan, const std::vector<std::string>& wanted) {
  std::vector<TargetSpec> targets = targets_of(plan);
  std::vector<std::string> names;
  names.reserve(targets.size());
  for (const TargetSpec& target : targets) names.push_back(target.name);
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) == 0)
      reject("no selected job runs on a target \"{}\"{}", name, suggest(name, names));
  }
  if (!wanted.empty())
    std::erase_if(targets, [&](const auto& target) { return std::ranges::count(wanted, target.name) == 0; });
  return targets;
}

void examine_target(backend::Backend& backend, const TargetSpec& target, const suite::Plan& plan,
                    std::vector<report::Examined>& found) {
  const size_t first = found.size();
  for (const backend::Examination& one : backend.examine())
    found.push_back({target.name, one.ok, one.subject, one.detail});
  if (!std::all_of(found.begin() + static_cast<ptrdiff_t>(first), found.end(), [](const auto& one) { return one.ok; }))
    return;
  std::set<std::string> complaints;
  for (size_t index = 0; index < plan.jobs().size(); ++index) {
    const JobSpec job = plan.spec(index, [](size_t) { return ""; });
    try {
      if (job.where.target == target) backend.check(job);
    } catch (const std::runtime_error& error) {
      if (complaints.insert(error.what()).second)
        found.push_back({target.name, false, "test " + job.test, error.what()});
    }
  }
}

Exit run_doctor(const DoctorFlags& flags, const Common& common) {
  const suite::Plan plan = load_selection(flags.selection);
  Session session(common.home(plan.file().parent_path()));
  std::vector<report::Examined> found;
  for (const TargetSpec& target : targets_to_examine(plan, flags.targets)) {
    examine_target(session.services().backend_for(target), target, plan, found);
  }
  print(report::doctor_report(found, report::Terminal::of(STDOUT_FILENO), common.json));
  return std::ranges::all_of(found, &report::Examined::ok) ? Exit::fine : Exit::finding;
}

}  // namespace

void add_doctor(Command& root) {
  const auto flags = std::make_shared<DoctorFlags>();
  Command command = root.add("doctor", "Check that a suite's targets can take its jobs, without running any",
                             "shakedown doctor --target a3plus");
  add_selection_options(command, flags->selection);
  command.option("--target", flags->targets, "Only this target; may be repeated").action([flags](const Common& common) {
    return run_doctor(*flags, common);
  });
}

}  // namespace shakedown::cli
