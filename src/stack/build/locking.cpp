#include "stack/build/locking.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "base/walk.h"
#include "stack/build/conda.h"
#include "stack/build/local_files.h"
#include "stack/build/resolver.h"
#include "stack/build/wheels.h"
#include "stack/image/layers.h"
#include "stack/image/reference.h"
#include "stack/image/servers.h"

namespace shakedown::stack {
namespace {

constexpr std::chrono::days kLongHeld(7);

// The two places where a stack's lock is remembered.
class LockPlaces {
 public:
  LockPlaces(const Builder& builder, const Recipe& recipe)
      : definition_(definition_hash(recipe)),
        file_(builder.source() / kLockFolder / (file_name_for(recipe.spec.name) + ".lock")),
        last_(builder.options().home / "stacks/last" / (file_name_for(recipe.spec.name) + "-" + definition_)) {}

  const std::string& definition() const { return definition_; }
  const fs::path& file() const { return file_; }
  std::string file_name() const { return fs::path(kLockFolder) / file_.filename(); }

  std::vector<Resolution> all_in_file() const {
    const auto text = read_file_if_exists(file_);
    return text ? parse_lock_file(*text, file_) : std::vector<Resolution>();
  }

  std::optional<Resolution> in_file() const {
    const auto all = all_in_file();
    const auto found = std::ranges::find(all, definition_, &Resolution::definition);
    return found == all.end() ? std::nullopt : std::optional(*found);
  }

  // A power cut can leave it damaged, and then it is as good as missing.
  std::optional<Resolution> last() const {
    try {
      return parse_resolution(read_file(last_), last_);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  void set_last(const Resolution& resolution) const {
    make_folders(last_.parent_path());
    write_file(last_, lock_file_text({resolution}));
  }

  void set_file(std::vector<Resolution> all) const {
    std::ranges::sort(all, {}, &Resolution::definition);
    const std::string text = lock_file_text(all);
    make_folders(file_.parent_path());
    if (read_file_if_exists(file_) != text) write_file(file_, text);
  }

 private:
  std::string definition_;
  fs::path file_;
  fs::path last_;
};

// A wheel in a folder that serves as an index can be rebuilt under its old name.
bool local_wheels_unchanged(const Builder& builder, const Lock& lock) {
  return std::ranges::all_of(lock.packages, [&](const LockedPackage& package) {
    if (package.index.empty() || !is_local(package.index) || package.hashes.empty()) return true;
    const std::string release = normalize_name(package.name + "-" + package.version) + "-";
    bool seen = false;
    for (FolderWalk walk(builder.source() / package.index, {.must_list = false}); walk.next();) {
      const std::string name = walk.entry().path().filename();
      if (!is_archive_name(name) || !normalize_name(name).starts_with(release)) continue;
      if (std::ranges::count(package.hashes, "sha256:" + file_digest(builder, walk.entry())) > 0) return true;
      seen = true;
    }
    return !seen;
  });
}

// Whether the stack asks for something whose newest release may be another tomorrow.
bool could_move(const Recipe& recipe) {
  const auto is_open = [](const std::string& line) { return !contains(line, "==") && !contains(line, "@"); };
  const auto is_branch = [](const SourceRequirement& source) {
    return !source.origin.git.empty() && source.origin.ref.size() != 40;
  };
  const bool by_tag = !recipe.spec.image.empty() && image_digest(recipe.spec.image).empty();
  return by_tag || (recipe.spec.as_of.empty() && (std::ranges::any_of(recipe.requirements, is_open) ||
                                                  std::ranges::any_of(recipe.sources, is_branch)));
}

class LockChooser {
 public:
  LockChooser(Builder& builder, const Recipe& recipe, Images* images)
      : builder_(builder),
        recipe_(recipe),
        images_(images),
        places_(builder, recipe),
        inputs_(inputs_hash(builder, recipe)) {}

  Lock choose() {
    const fs::path& home = builder_.options().home;
    const std::string question = fmt::format("lock {} {} {}", home.native(), recipe_.spec.name, places_.definition());
    const std::string id = builder_.once_a_run(question, [&] {
      Resolution chosen = builder_.options().update ? resolve({}, now_) : held_or_resolved();
      if (images_ != nullptr) complete_image(*images_, recipe_, chosen.lock);
      const auto last = places_.last();
      const bool is_new = !last || last->lock != chosen.lock || last->time < chosen.time;
      if (!builder_.options().update && is_new) places_.set_last(chosen);
      return save_lock(home, chosen.lock);
    });
    return find_lock(home, id).value();
  }

 private:
  // With a margin: a nightly run comes a little under 24h after the last as often as not, and must not test that one's
  // lock.
  bool is_young(const Resolution& resolution) const {
    return !recipe_.spec.refresh || now_ - resolution.time < *recipe_.spec.refresh / 6 * 5;
  }
  bool has_same_files(const Lock& lock) const {
    const auto unchanged =
        [&](const LockedPackage& package) {  // one that only an override names is not among the inputs
          const auto named = [&](const SourceRequirement& source) { return source.origin.path == package.origin.path; };
          return package.origin.path.empty() || std::ranges::any_of(recipe_.sources, named) ||
                 origin_digest(builder_, package.origin) == package.origin.digest;
        };
    return lock.inputs == inputs_ && local_wheels_unchanged(builder_, lock) &&
           std::ranges::all_of(lock.packages, unchanged);
  }

  Resolution held_or_resolved() {
    const auto last = places_.last();
    const auto committed = places_.in_file();
    if (!committed && fs::exists(places_.file())) {
      builder_.warn(
          places_.file_name() +
          " is for another definition or target, so it is not used; `shakedown stack build` brings it up to date");
    }
    if (committed && is_young(*committed)) {
      const bool confirmed = last && last->lock == committed->lock;
      warn_if_long_held(confirmed ? std::max(last->time, committed->time) : committed->time);
      if (has_same_files(committed->lock)) return *committed;
      const bool derived = last && last->time == committed->time && has_same_files(last->lock);
      return derived ? *last : resolve(committed->lock, committed->time);
    }
    // Pre-releases are asked for in order to see the newest.
    const bool always_moves = !recipe_.spec.refresh && recipe_.pre;
    if (!last || !is_young(*last) || always_moves) return resolve({}, now_);
    Lock kept = last->lock;
    const bool moved = !recipe_.spec.refresh && follow_tag_and_branches(kept);
    if (std::ranges::any_of(recipe_.requirements, [](const auto& line) { return !contains(line, "=="); }))
      warn_if_long_held(last->time);
    return !moved && has_same_files(kept) ? *last : resolve(kept, last->time);
  }

  bool follow_tag_and_branches(Lock& lock) {
    const Lock before = lock;
    if (images_ != nullptr) lock.arguments = build_arguments(builder_, recipe_);
    if (images_ != nullptr && !lock.base.empty()) {
      const std::string base = base_image_of(builder_, recipe_, lock);
      lock.base = base.empty() ? "" : images_->pin(base);
    }
    if (lock.base != before.base) lock.packages.clear();
    for (LockedPackage& package : lock.packages) {
      if (package.origin.git.empty()) continue;
      package.origin.commit.clear();
      package.origin = pin_origin(builder_, package.origin, {}, recipe_.spec.as_of);
    }
    for (auto& [key, image] : pin_servers(builder_, recipe_)) lock.servers[key] = std::move(image);
    return lock != before;
  }

  void warn_if_long_held(Time resolved) {
    if (recipe_.spec.refresh || now_ - resolved < kLongHeld || !could_move(recipe_)) return;
    builder_.warn(
        fmt::format("its lock is from {}, so it tests nothing newer; move it with `shakedown stack build --update`, or "
                    "set \"refresh\"",
                    format_date(resolved)));
  }

  Resolution resolve(const Lock& kept, Time time) {
    builder_.announce("resolving");
    Lock lock{.platform = recipe_.platform, .indexes = recipe_.indexes, .inputs = inputs_};
    if (images_ != nullptr) {
      resolve_image(*images_, recipe_, kept, lock);
    } else if (!recipe_.spec.conda.empty()) {
      resolve_conda(builder_, recipe_, kept, lock);
    } else {
      const std::string& wanted = recipe_.spec.python.empty() ? kept.python : recipe_.spec.python;
      const Interpreter python = obtain_interpreter(builder_, wanted);
      lock.python = wanted == python.version ? wanted : python.minor_version();
      lock.packages = resolve_packages(builder_, recipe_, python, kept);
    }
    lock.servers = pin_servers(builder_, recipe_, kept.servers);
    return {places_.definition(), time, std::move(lock)};
  }

  Builder& builder_;
  const Recipe& recipe_;
  Images* images_;
  LockPlaces places_;
  std::string inputs_;
  Time now_ = std::chrono::floor<std::chrono::seconds>(current_time());
};

LockPlaces places_of(const JobSpec& job, const PrepareOptions& options) {
  Builder builder(job.work.stack.name, job.work.source, options);
  try {
    return {builder, read_recipe(builder, job)};
  } catch (const BuildError& error) {
    reject("{}: {}", error.failure().hint, error.what());
  }
}

}  // namespace

Lock current_lock(Builder& builder, const Recipe& recipe, Images* images) {
  return LockChooser(builder, recipe, images).choose();
}

fs::path keep_lock(const JobSpec& job, const PrepareOptions& options) {
  const LockPlaces places = places_of(job, options);
  const auto lock = find_lock(options.home, job.work.stack.lock);
  if (!lock)
    reject("stack \"{}\" has no lock to keep, as its image could not be pinned from here", job.work.stack.name);
  const Fd held = lock_file(options.home / "stacks/keeping.busy");
  std::vector<Resolution> all;
  try {
    all = places.all_in_file();
  } catch (const InputError&) {
    if (!options.update) throw;
  }
  const auto last = places.last();
  const bool is_last = last && last->lock == *lock;
  Resolution kept{places.definition(), is_last && !options.update ? last->time : current_time(), *lock};
  places.set_last(kept);
  // Where nothing goes by its age, a lock that has not moved leaves the file as it is.
  const auto old = std::ranges::find(all, kept.definition, &Resolution::definition);
  if (old != all.end() && old->lock == *lock && !(job.work.stack.refresh && old->time < kept.time))
    return places.file();
  if (old != all.end()) all.erase(old);
  all.push_back(std::move(kept));
  places.set_file(std::move(all));
  return places.file();
}

void prune_lock_files(const std::vector<JobSpec>& jobs, const PrepareOptions& options) {
  std::vector<LockPlaces> places;
  std::set<std::pair<fs::path, std::string>> current;
  for (const JobSpec& job : jobs) {
    places.push_back(places_of(job, options));
    current.emplace(places.back().file(), places.back().definition());
  }
  for (const LockPlaces& place : places) {
    std::vector<Resolution> all = place.all_in_file();
    const size_t dropped =
        std::erase_if(all, [&](const auto& entry) { return !current.contains({place.file(), entry.definition}); });
    if (dropped > 0 && !all.empty()) place.set_file(std::move(all));
  }
}

std::string last_lock(const JobSpec& job, const PrepareOptions& options) {
  try {
    const LockPlaces places = places_of(job, options);
    auto found = places.in_file();
    if (!found) found = places.last();
    return found ? save_lock(options.home, found->lock) : "";
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace shakedown::stack
