#include "stack/build/sweep.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <functional>
#include <set>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "base/error.h"
#include "base/escape.h"
#include "base/size.h"
#include "base/text.h"
#include "base/trash.h"
#include "stack/build/environment.h"
#include "stack/build/tree.h"

namespace shakedown::stack {
namespace {

// Each thing on a shelf has a .busy file, and a .ready file once it is complete.
struct Shelf {
  const char* folder;
  bool has_stacks = false;
  bool used_unlocked = false;  // its things are read for a while after their lock is let go
};
constexpr auto kShelves = std::to_array<Shelf>({
    {"stacks/environments", true},
    {"remote", true, true},  // where Slurm's nodes of another architecture install theirs
    {"stacks/wheels"},
    {"stacks/pythons"},
    {"stacks"},
});

// The start of time if it is missing.
Time last_use(const fs::path& file) {
  std::error_code error;
  const auto time = fs::last_write_time(file, error);
  return error ? Time() : std::chrono::floor<Duration>(std::chrono::file_clock::to_sys(time));
}

// Environments link to these.
bool is_interpreter(const fs::path& thing) {
  return thing.parent_path().filename() == "pythons" || thing.filename().native().starts_with("python-");
}

bool is_leased(const fs::path& copy) {
  const auto holder = read_file_if_exists(beside(copy, ".holder"));
  std::error_code unknown;
  return holder && fs::status(*holder, unknown).type() != fs::file_type::not_found;
}

// An original never changes, so it is counted once, and its copies are as large.
uintmax_t footprint_of(const fs::path& thing, bool may_write) {
  if (!fs::exists(thing / kOriginalName) || !fs::exists(beside(thing, ".ready"))) return tree_footprint(thing);
  const auto known = parse_int(read_file_if_exists(thing / "size").value_or(""));
  const uintmax_t size = known ? static_cast<uintmax_t>(*known) : tree_footprint(thing / kOriginalName);
  // It may fail: on a full disk, of all times, the sweep must go on.
  if (!known && may_write) std::ofstream(thing / "size") << size;
  return size * (1 + copies_in(thing).size());
}

// uv's cache is not ours to clear, but takes our room if the user has put it here.
uintmax_t footprint_of_uv(const fs::path& cache) {
  const auto folder = get_env("UV_CACHE_DIR");
  if (!folder || folder->empty()) return 0;
  const fs::path path = fs::weakly_canonical(fs::absolute(*folder));
  const bool inside = path.native().starts_with((fs::weakly_canonical(cache) / "").native());
  return inside ? tree_footprint(path) : 0;
}

class Sweeper {
 public:
  Sweeper(fs::path root, bool dry_run) : root_(std::move(root)), dry_run_(dry_run) {}

  void take_trash() {
    if (trash_ || !fs::exists(root_ / "stacks")) return;
    if (!dry_run_) trash_.emplace(root_ / "stacks");
    swept_.bytes += tree_bytes(Trash::place_in(root_ / "stacks"));
    if (trash_) trash_->finish_earlier_removals();
  }

  void sweep_by_age(Time before) {
    for (const Shelf& shelf : kShelves) {
      for (const fs::path& thing : files_with_extension(root_ / shelf.folder, ".busy"))
        sweep_thing(shelf, thing, [&](Time used) { return used < before; });
    }
  }

  void sweep_by_size(uintmax_t limit) {
    struct Thing {
      Time used;
      fs::path path;
      const Shelf* shelf;
      uintmax_t bytes;
    };
    std::vector<Thing> things;
    uintmax_t total = footprint_of_uv(root_);
    Time latest_stack;
    for (const Shelf& shelf : kShelves) {
      for (const fs::path& path : files_with_extension(root_ / shelf.folder, ".busy")) {
        if (!fs::exists(path)) continue;
        things.push_back({last_use(beside(path, ".ready")), path, &shelf, footprint_left(path)});
        total += things.back().bytes;
        if (shelf.has_stacks) latest_stack = std::max(latest_stack, things.back().used);
      }
    }
    // Only now, so that a build does not wait for another process's removals while there is room.
    if (total > limit && !dry_run_) take_trash();
    std::ranges::sort(things, {}, [](const Thing& thing) { return std::tie(thing.used, thing.path); });
    const Time lately = current_time() - std::chrono::hours(1);
    for (const Thing& thing : things) {
      if (total <= limit) break;
      // The latest stays, or a stack larger than the limit would be built again for every run.
      sweep_thing(*thing.shelf, thing.path, [&](Time used) {
        return used == Time() ||
               (thing.shelf->used_unlocked ? used < lately : !thing.shelf->has_stacks || used < latest_stack);
      });
      total -= thing.bytes - std::min(thing.bytes, footprint_left(thing.path));
    }
  }

  void sweep_scratch() {
    // A builder takes its lock a moment after making its folder.
    const Time just_now = current_time() - std::chrono::seconds(10);
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(root_ / "stacks/scratch", ignored)) {
      const fs::path busy = entry.path() / "busy";
      if (fs::exists(busy, ignored) ? !is_locked(busy) : last_use(entry) < just_now) remove(entry);
    }
  }

  void sweep_notes(const fs::path& below, Time before) {
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(root_ / below, ignored)) {
      if (last_use(entry) < before) remove(entry);
    }
  }

  const Swept& swept() const { return swept_; }

 private:
  // Removes it if it may go and nothing uses it, or else its spare copies.
  void sweep_thing(const Shelf& shelf, const fs::path& thing, const std::function<bool(Time used)>& may_go) {
    const Fd held = try_lock_file(beside(thing, ".busy"));
    if (!held || !fs::exists(thing) || gone_.contains(thing)) return;
    const fs::path ready = beside(thing, ".ready");
    const Fd mark(open(ready.c_str(), O_RDWR | O_CLOEXEC));
    const bool stays = (is_interpreter(thing) && mark) || !may_go(last_use(ready)) ||
                       std::ranges::any_of(files_with_extension(thing, ".holder"), is_leased) ||
                       (mark && flock(mark.get(), LOCK_EX | LOCK_NB) != 0);
    if (stays) return sweep_copies(thing);
    swept_.stacks += shelf.has_stacks ? 1 : 0;
    remove(ready);
    remove(thing);
  }

  // Whatever their age: each is as large as its stack, and takes only seconds to make again.
  void sweep_copies(const fs::path& folder) {
    for (const fs::path& copy : copies_in(folder)) {
      if (is_leased(copy) || gone_.contains(copy)) continue;
      for (const char* suffix : {".stamp", "", ".holder"}) remove(beside(copy, suffix));
    }
  }

  // A dry run must not count again what it has only pretended to remove.
  uintmax_t footprint_left(const fs::path& thing) const {
    if (gone_.contains(thing)) return 0;
    const std::set<fs::path> copies = copies_in(thing);
    const auto kept = std::ranges::count_if(copies, [&](const fs::path& copy) { return !gone_.contains(copy); });
    return footprint_of(thing, !dry_run_) / (1 + copies.size()) * (1 + kept);
  }

  void remove(const fs::path& path) {
    swept_.bytes += tree_bytes(path);
    for (const fs::path& copy : dry_run_ ? copies_in(path) : std::set<fs::path>())
      swept_.bytes -= gone_.contains(copy) ? tree_bytes(copy) : 0;
    gone_.insert(path);
    if (!dry_run_) trash_ ? trash_->discard(path) : remove_tree(path);
  }

  fs::path root_;
  bool dry_run_;
  std::optional<Trash> trash_;
  std::set<fs::path> gone_;
  Swept swept_;
};

}  // namespace

Fd mark_in_use(const fs::path& cache, const std::string& lock) { return share_use_of(environment_folder(cache, lock)); }

std::optional<uintmax_t> cache_limit(const fs::path& cache) {
  constexpr uintmax_t kUsualLimit = 20'000'000'000;
  const std::string given = get_env("SHAKEDOWN_CACHE_LIMIT").value_or("");
  if (given == "none") return std::nullopt;
  if (std::error_code ignored; given.empty()) return std::min(kUsualLimit, fs::space(cache, ignored).capacity / 4);
  const auto size = parse_size(given);
  if (!size) reject("SHAKEDOWN_CACHE_LIMIT is \"{}\"; make it a size such as 50GB, or none", printable_line(given));
  return *size;
}

Swept sweep_cache(const fs::path& cache, Time before, bool dry_run) {
  const auto limit = cache_limit(cache);
  Sweeper sweeper(cache, dry_run);
  sweeper.take_trash();
  sweeper.sweep_by_age(before);
  sweeper.sweep_scratch();
  sweeper.sweep_notes("stacks/notes", before);
  sweeper.sweep_notes("stacks/logs", before);
  if (limit) sweeper.sweep_by_size(*limit);
  return sweeper.swept();
}

void keep_cache_within_limit(const fs::path& cache) {
  try {
    const auto limit = cache_limit(cache);
    if (!limit) return;
    Sweeper sweeper(cache, false);
    sweeper.sweep_scratch();
    sweeper.sweep_by_size(*limit);
  } catch (const std::runtime_error&) {
    return;  // `gc` meets the same, and says so
  }
}

uintmax_t sweep_build_logs(const fs::path& home, Time before, bool dry_run) {
  Sweeper sweeper(home, dry_run);
  sweeper.sweep_notes("stacks/logs", before);
  return sweeper.swept().bytes;
}

}  // namespace shakedown::stack
