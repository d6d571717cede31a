#include "app/promotion.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "model/green.h"
#include "stack/build/prepare.h"

namespace shakedown::app {
namespace {

std::string promote_stack(const std::vector<const JobRecord*>& jobs, const stack::PrepareOptions& options) {
  const auto unpassed = std::ranges::count_if(jobs, [](const auto* job) { return !is_green(*job); });
  if (unpassed > 0)
    return fmt::format("not promoted, as {} of its {} did not pass", unpassed, count_of(jobs.size(), "job"));
  std::set<std::string> kept;
  fs::path file;
  try {
    for (const JobRecord* job : jobs) {
      if (kept.insert(stack::preparation_key(job->spec)).second) file = stack::keep_lock(job->spec, options);
    }
  } catch (const InputError& error) {
    return fmt::format("not promoted: {}", error.what());
  }
  return fmt::format("promoted to {}", fs::proximate(file).native());
}

}  // namespace

std::vector<std::string> promote_locks(const fs::path& home, const RunRecord& run) {
  if (!run.options.promote) return {};
  std::map<std::string, std::vector<const JobRecord*>> by_stack;
  for (const JobRecord& job : run.jobs) {
    if (!job.spec.work.stack.is_system()) by_stack[job.spec.work.stack.name].push_back(&job);
  }
  const stack::PrepareOptions options{.home = home, .cache = cache_folder(), .update = true};
  std::vector<std::string> notes;
  notes.reserve(by_stack.size());
  for (const auto& [name, jobs] : by_stack)
    notes.push_back(fmt::format("stack \"{}\": {}", name, promote_stack(jobs, options)));
  return notes;
}

}  // namespace shakedown::app
