#include "app/promotion.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "model/green.h"
#include "model/roles.h"
#include "stack/build/lock.h"
#include "stack/build/prepare.h"
#include "stack/image/publish.h"
#include "stack/image/reference.h"

namespace shakedown::app {
namespace {

std::string promote_stack(const std::string& name, const std::vector<const JobRecord*>& jobs,
                          const stack::PrepareOptions& options) {
  const auto unpassed = std::ranges::count_if(jobs, [](const auto* job) { return !is_green(*job); });
  if (unpassed > 0)
    return fmt::format("not promoted, as {} of its {} did not pass", unpassed, count_of(jobs.size(), "job"));
  std::set<std::string> kept;
  fs::path file;
  try {
    for (const JobRecord* job : jobs) {
      for (const JobSpec& role : jobs_on_stacks(job->spec)) {
        if (role.work.stack.name == name && kept.insert(stack::preparation_key(role)).second)
          file = stack::keep_lock(role, options);
      }
    }
  } catch (const InputError& error) {
    return fmt::format("not promoted: {}", error.what());
  }
  return fmt::format("promoted to {}", fs::proximate(file).native());
}

// Empty if nothing does.
std::string what_holds_back(const Publication& publication, const RunRecord& run) {
  std::vector<const JobRecord*> unpassed;
  for (const size_t index : publication.required) {
    if (const JobRecord& job = run.jobs.at(index); !is_green(job)) unpassed.push_back(&job);
  }
  for (const size_t index : publication.others) {
    const JobRecord& job = run.jobs.at(index);
    if (!is_green(job) && !job.quarantined && !is_expected_failure(job)) unpassed.push_back(&job);
  }
  if (!unpassed.empty()) {
    return fmt::format("{}{} did not pass", unpassed[0]->spec.name,
                       unpassed.size() > 1 ? " and " + count_of(unpassed.size() - 1, "other job") : "");
  }
  const auto is_main = [&](size_t index) { return run.jobs[index].purpose == Purpose::main; };
  return std::ranges::all_of(publication.required, is_main) ? "" : "its jobs are not of the main branch's history";
}

void add_image(std::map<std::string, std::string>& images, const stack::Lock& lock) {
  if (stack::is_image_id(lock.image)) reject("its image is in no registry; give the suite a \"registry\"");
  const auto [known, fresh] = images.emplace(lock.platform, lock.image);
  if (fresh || stack::image_digest(known->second) == stack::image_digest(lock.image)) return;
  reject("its jobs ran on two images for {}, {} and {}; give each a stack or tags of its own", lock.platform,
         known->second, lock.image);
}

// By platform: those that the jobs ran on, by their locks, and those that are published untested.
std::map<std::string, std::string> images_to_publish(const Publication& publication, const RunRecord& run,
                                                     const stack::PrepareOptions& options) {
  std::map<std::string, JobSpec> by_lock;
  for (const size_t index : publication.required) {
    for (JobSpec& job : role_jobs(run.jobs[index].spec)) {
      const std::string lock = job.work.stack.lock;
      if (job.work.stack.name == publication.stack) by_lock.try_emplace(lock, std::move(job));
    }
  }
  if (by_lock.empty() || by_lock.contains(""))
    reject("its image could not be pinned from here, so which one was tested is not known");
  std::map<std::string, std::string> images;
  for (const auto& [lock, job] : by_lock) add_image(images, stack::require_lock(options.home, lock));
  const auto& [tested, example] = *by_lock.begin();
  for (const std::string& platform : publication.untested) {
    JobSpec job = example;
    job.work.stack.lock.clear();
    job.where.target.platform = platform;
    const PreparedStack built = stack::prepare(job, options);
    if (built.failure) reject("for {}: {}; {}", platform, built.failure->text, built.failure->hint);
    const stack::Lock lock = stack::require_lock(options.home, built.lock);
    if (lock.inputs != stack::require_lock(options.home, tested).inputs)
      reject("its files have changed since its jobs ran, so the image for {} would be of other sources", platform);
    add_image(images, lock);
  }
  std::erase_if(images, [&](const auto& image) { return std::ranges::count(publication.platforms, image.first) == 0; });
  if (images.size() != publication.platforms.size())
    reject("its jobs did not run on {}, as was planned", join(publication.platforms, " and "));
  return images;
}

}  // namespace

std::vector<Publication> publish_images(const RunRecord& run, bool cancelled, const stack::PrepareOptions& options) {
  std::vector<Publication> publications = run.options.publications;
  const fs::path source = run.suite.parent_path();
  for (Publication& publication : publications) {
    if (!is_owed(publication)) continue;
    publication.state = PublicationState::held;
    publication.reason = cancelled ? "the run was cancelled" : what_holds_back(publication, run);
    if (!publication.reason.empty()) continue;
    try {
      stack::move_tags(publication, images_to_publish(publication, run, options),
                       stack::mover_at(source, run.git.commit, run.started), source, options);
    } catch (const std::runtime_error& error) {
      publication.state = PublicationState::failed;
      publication.reason = error.what();
    }
  }
  return publications;
}

std::vector<std::string> promote_locks(const fs::path& home, const RunRecord& run) {
  if (!run.options.promote) return {};
  std::map<std::string, std::vector<const JobRecord*>> by_stack;
  for (const JobRecord& job : run.jobs) {
    for (const StackSpec* stack : stacks_of(job.spec)) {
      if (!stack->is_system() && std::ranges::count(by_stack[stack->name], &job) == 0)
        by_stack[stack->name].push_back(&job);
    }
  }
  const stack::PrepareOptions options{.home = home, .cache = cache_folder(), .update = true};
  std::vector<std::string> notes;
  notes.reserve(by_stack.size());
  for (const auto& [name, jobs] : by_stack)
    notes.push_back(fmt::format("stack \"{}\": {}", name, promote_stack(name, jobs, options)));
  return notes;
}

}  // namespace shakedown::app
