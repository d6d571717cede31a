#include "app/stacks/forms.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "model/roles.h"
#include "stack/build/prepare.h"
#include "stack/build/recipe.h"

namespace shakedown::app {

std::vector<JobSpec> stack_forms(const suite::Plan& plan, const std::vector<std::string>& names) {
  std::map<std::string, std::vector<JobSpec>> used;
  std::set<std::string> keys;
  for (size_t i = 0; i < plan.jobs().size(); ++i) {
    for (JobSpec& job : jobs_on_stacks(plan.spec(i, [](size_t) { return std::string(); }))) {
      if (keys.insert(stack::preparation_key(job)).second) used[job.work.stack.name].push_back(std::move(job));
    }
  }
  std::vector<std::string> known;
  std::vector<JobSpec> forms;
  for (const StackSpec& spec : plan.stacks()) {
    if (spec.is_system() || std::ranges::count(known, spec.name) > 0) continue;
    known.push_back(spec.name);
    if (!names.empty() && std::ranges::count(names, spec.name) == 0) continue;
    std::vector<JobSpec>& jobs = used[spec.name];
    JobSpec other = jobs.empty() ? JobSpec{.work = {.stack = spec, .source = plan.file().parent_path()}} : jobs[0];
    if (jobs.empty() && spec.platforms.empty()) jobs.push_back(other);
    for (const std::string& platform : spec.platforms) {
      other.where.target.platform = platform;
      const auto is_for_it = [&](const JobSpec& job) { return stack::target_needs(job).platform == platform; };
      if (std::ranges::none_of(jobs, is_for_it)) jobs.push_back(other);
    }
    forms.insert(forms.end(), jobs.begin(), jobs.end());
  }
  if (known.empty()) reject("{} has no stack to build; add one under \"stacks\"", plan.file().native());
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0)
      reject("the suite has no stack \"{}\" to build{}", name, suggest(name, known));
  }
  return forms;
}

}  // namespace shakedown::app
