#include "app/stacks/forms.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "stack/build/prepare.h"

namespace shakedown::app {

std::vector<JobSpec> stack_forms(const suite::Plan& plan, const std::vector<std::string>& names) {
  std::map<std::string, std::vector<JobSpec>> used;
  std::set<std::string> keys;
  for (size_t i = 0; i < plan.jobs().size(); ++i) {
    JobSpec job = plan.spec(i, [](size_t) { return std::string(); });
    if (keys.insert(stack::preparation_key(job)).second) used[job.work.stack.name].push_back(std::move(job));
  }
  std::vector<std::string> known;
  std::vector<JobSpec> forms;
  for (const StackSpec& spec : plan.stacks()) {
    if (spec.is_system() || std::ranges::count(known, spec.name) > 0) continue;
    known.push_back(spec.name);
    if (!names.empty() && std::ranges::count(names, spec.name) == 0) continue;
    const std::vector<JobSpec>& jobs = used[spec.name];
    forms.insert(forms.end(), jobs.begin(), jobs.end());
    if (jobs.empty()) forms.push_back({.work = {.stack = spec, .source = plan.file().parent_path()}});
  }
  if (known.empty()) reject("{} has no stack to build; add one under \"stacks\"", plan.file().native());
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0)
      reject("the suite has no stack \"{}\" to build{}", name, suggest(name, known));
  }
  return forms;
}

}  // namespace shakedown::app
