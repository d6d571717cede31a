#include "stack/build/prepare.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"
#include "model/stack/version.h"
#include "stack/build/environment.h"
#include "stack/build/locking.h"
#include "stack/build/sweep.h"
#include "stack/build/vetting.h"
#include "stack/image/layers.h"
#include "stack/image/reference.h"
#include "stack/image/servers.h"

namespace shakedown::stack {
namespace {

// A stack can quietly differ from its label, as when a nightly index has moved and PyPI stands in for it.
void warn_of_surprises(Builder& builder, const Recipe& recipe, const Lock& lock) {
  if (!recipe.has_packages()) return;
  const auto is_prerelease = [](const auto& entry) {
    return Version::parse(entry.second).value_or(Version()).is_prerelease();
  };
  if (recipe.pre && std::ranges::none_of(packages_of(lock), is_prerelease)) {
    builder.warn("it allows pre-releases, but has only final releases");
  }
  for (const std::string& index : recipe.indexes.extra) {
    if (lock.packages.empty() || std::ranges::count(lock.packages, index, &LockedPackage::index) > 0) continue;
    builder.warn(fmt::format("none of its packages comes from {}", index));
  }
}

Lock lock_for(Builder& builder, const Recipe& recipe, Images* images) {
  if (recipe.spec.lock.empty()) return current_lock(builder, recipe, images);
  auto lock = find_lock(builder.options().home, recipe.spec.lock);
  if (!lock) builder.fail("there is no lock " + recipe.spec.lock, "its lock is gone; start a new run");
  if (images != nullptr) complete_image(*images, recipe, *lock);
  return std::move(*lock);
}

void record_lock(Builder& builder, const Recipe& recipe, const Lock& lock, PreparedStack& prepared) {
  prepared.lock = save_lock(builder.options().home, lock);
  prepared.packages = packages_of(lock);
  prepared.image = lock.image;
  prepared.servers = servers_to_run(builder, recipe, lock.servers);
  warn_of_surprises(builder, recipe, lock);
}

void build_image_stack(Builder& builder, const JobSpec& job, const Recipe& recipe, PreparedStack& prepared) {
  Images images(builder, recipe.platform, base_image_of(builder, recipe));
  if (!job.where.target.can().runs_here && is_layered(recipe) && recipe.spec.registry.empty()) {
    builder.fail(fmt::format("the target \"{}\" cannot get an image that is built here", job.where.target.name),
                 "give the suite a \"registry\" to push it to");
  }
  if (job.where.target.can().runs_here && images.tool().runtime().empty()) {
    builder.fail("neither podman nor docker is on PATH", "one of them must run the image's container here");
  }
  warn_of_unused_arguments(builder, recipe);
  const Lock lock = lock_for(builder, recipe, &images);
  if (!job.where.target.can().runs_here && is_image_id(lock.image)) {
    builder.fail(Cause::image_pull, recipe.spec.image + " is in no registry",
                 "give the suite a \"registry\" to push it to");
  }
  record_lock(builder, recipe, lock, prepared);
  if (job.where.target.can().runs_here) images.fetch(lock.image);
  const std::string& wanted = recipe.spec.python;
  if (!wanted.empty() && !(wanted + ".").starts_with(lock.python + ".") && !lock.python.starts_with(wanted + ".")) {
    builder.fail(Cause::version_conflict,
                 fmt::format("the image has {}", lock.python.empty() ? "no Python" : "Python " + lock.python),
                 fmt::format("it asks for Python {}; use another image, or remove \"python\"", wanted));
  }
  vet_stack(builder, job, recipe, lock, "", &images);
}

// A cluster may well reach an image that this machine cannot: it has its own logins, and its nodes their own stores.
void build_image_stack_or_pass_it_on(Builder& builder, const JobSpec& job, const Recipe& recipe,
                                     PreparedStack& prepared) {
  try {
    build_image_stack(builder, job, recipe, prepared);
  } catch (const BuildError& error) {
    const bool out_of_reach = (error.failure().cause == Cause::image_pull && !says_no_such_image(error.what())) ||
                              ImageTool::available().empty();
    if (job.where.target.can().runs_here || is_layered(recipe) || !out_of_reach) throw;
    if (prepared.image.empty()) prepared.image = recipe.spec.image;
    if (prepared.servers.empty()) prepared.servers = servers_to_run(builder, recipe, pin_servers(builder, recipe));
    const bool pinned = !image_digest(prepared.image).empty();
    builder.warn(fmt::format("{} is not checked{} ({})", prepared.image,
                             pinned ? "" : " or pinned, so its jobs may get different images", error.what()));
  }
}

void build_stack(Builder& builder, const JobSpec& job, PreparedStack& prepared) {
  const Recipe recipe = read_recipe(builder, job);
  if (job.work.stack.has_image()) return build_image_stack_or_pass_it_on(builder, job, recipe, prepared);
  if (job.where.target.can().runs_here && recipe.platform != native_platform()) {
    builder.fail(fmt::format("this machine is not {}", recipe.platform), "remove the local target's \"platform\"");
  }
  const Lock lock = lock_for(builder, recipe, nullptr);
  record_lock(builder, recipe, lock, prepared);
  prepared.folder = install_original(builder, lock);
  if (const auto& marks = builder.options().marks)
    marks->push_back(mark_in_use(builder.options().cache, prepared.lock));
  vet_stack(builder, job, recipe, lock, prepared.folder, nullptr);
}

}  // namespace

std::string preparation_key(const JobSpec& job) {
  if (job.work.stack.is_system()) return kSystemStack;
  const TargetNeeds needs = target_needs(job);
  return sha256_hex(dump_json(Json{job.work.stack, job.work.source, needs.platform, needs.extras,
                                   job.where.target.can().runs_here, search_variables(job)}));
}

PreparedStack prepare(const JobSpec& job, const PrepareOptions& options) {
  PreparedStack prepared;
  if (job.work.stack.is_system()) return prepared;
  Builder builder(job.work.stack.name, job.work.source, options);
  const auto fail = [&](const std::exception& error, Cause cause, const char* hint) {
    prepared.failure = {.cause = cause,
                        .hint = fmt::format("stack \"{}\": {}", job.work.stack.name, hint),
                        .text = builder.masked(error.what())};
  };
  try {
    build_stack(builder, job, prepared);
  } catch (const BuildError& error) {
    prepared.failure = error.failure();
  } catch (const InputError& error) {
    fail(error, Cause::build_failure, "one of its files cannot be used");
  } catch (const std::runtime_error& error) {
    fail(error, Cause::storage,
         "this machine could not build it; check the space and the rights in the home and the cache");
  }
  prepared.warnings = builder.warnings();
  return prepared;
}

}  // namespace shakedown::stack
