#include "app/doctor.h"

#include <algorithm>
#include <iterator>
#include <set>

#include "app/plans.h"
#include "app/probe.h"
#include "base/error.h"
#include "base/text.h"
#include "engine/services.h"

namespace shakedown::app {
namespace {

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

}  // namespace

std::vector<report::Examined> examine_targets(Session& session, const suite::Plan& plan,
                                              const std::vector<std::string>& wanted,
                                              const std::function<void(OpenRun&)>& drive) {
  std::vector<report::Examined> found;
  std::vector<TargetSpec> sound;
  for (const TargetSpec& target : targets_to_examine(plan, wanted)) {
    const auto first = std::ssize(found);
    examine_target(session.services().backend_for(target), target, plan, found);
    if (std::all_of(found.begin() + first, found.end(), [](const auto& one) { return one.ok; }))
      sound.push_back(target);
  }
  if (!drive || sound.empty()) return found;
  OpenRun probes = start_probes(session, plan, sound);
  drive(probes);
  for (const JobRecord& job : probes.record.jobs)
    std::ranges::move(read_probe(session, job), std::back_inserter(found));
  return found;
}

}  // namespace shakedown::app
