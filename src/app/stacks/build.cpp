#include "app/stacks/build.h"

#include <map>
#include <utility>

#include "app/stacks/forms.h"
#include "base/text.h"
#include "stack/build/prepare.h"
#include "stack/build/recipe.h"
#include "stack/build/sweep.h"
#include "store/store.h"

namespace shakedown::app {
namespace {

report::BuiltStack build_one_stack(JobSpec job, const stack::PrepareOptions& options, const Caller& caller) {
  auto [platform, extras] = stack::target_needs(job);
  report::BuiltStack built{job.work.stack.name, std::move(platform), std::move(extras)};
  if (const auto before = stack::find_lock(options.home, stack::last_lock(job, options)))
    built.before = packages_of(*before);
  built.prepared = stack::prepare(job, options);
  if (!built.prepared.failure && built.prepared.lock.empty()) {
    built.prepared.failure = {
        .cause = Cause::image_pull,
        .hint = "a lock needs the image's digest; log in to its registry here, with buildah, podman or docker",
        .text = join(std::exchange(built.prepared.warnings, {}), "; ")};
  }
  for (const std::string& warning : built.prepared.warnings) caller.warn(warning);
  job.work.stack.lock = built.prepared.lock;
  if (!built.prepared.failure) built.lock_file = stack::keep_lock(job, options);
  return built;
}

}  // namespace

std::vector<report::BuiltStack> build_stacks(const Selection& selection, const std::vector<std::string>& names,
                                             bool update, const Caller& caller) {
  const suite::Plan plan = load_suite(selection, caller);
  const std::vector<JobSpec> forms = stack_forms(plan, names);
  const stack::PrepareOptions options{.home = caller.home(plan.file().parent_path()),
                                      .cache = cache_folder(),
                                      .update = update,
                                      .progress = caller.tell};
  stack::cache_limit(options.cache);  // rejects a wrong one
  store::Store::make_home(options.home);

  std::vector<report::BuiltStack> stacks;
  std::map<std::string, std::vector<JobSpec>> by_name;
  for (const JobSpec& job : forms) {
    stacks.push_back(build_one_stack(job, options, caller));
    by_name[job.work.stack.name].push_back(job);
  }
  for (const report::BuiltStack& built : stacks) {
    if (built.prepared.failure) by_name.erase(built.name);
  }
  for (const auto& [name, jobs] : by_name) stack::prune_lock_files(jobs, options);
  return stacks;
}

}  // namespace shakedown::app
