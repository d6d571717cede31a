#include "stack/build/environment.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "stack/build/conda.h"
#include "stack/build/sweep.h"
#include "stack/build/tree.h"
#include "stack/build/uv.h"

namespace shakedown::stack {
namespace {

// The interpreter that it links to may have been removed since.
bool is_installed(const fs::path& folder) {
  std::error_code ignored;
  const fs::path original = folder / kOriginalName;
  return fs::exists(beside(folder, ".ready"), ignored) && fs::exists(original, ignored) &&
         (fs::exists(original / "bin/python", ignored) || !fs::is_symlink(original / "bin/python", ignored));
}

// Jobs expect `pip`. The interpreter's own needs no network.
void add_pip(Builder& builder, const Lock& lock, const Interpreter& python) {
  if (packages_of(lock).contains("pip")) return;
  const bool bundled = !python.pip_wheel.empty();
  const Program install =
      uv_program(builder, bundled ? Indexes() : lock.indexes,
                 {"pip", "install", "--python", python.program, bundled ? python.pip_wheel.native() : "pip"});
  if (!builder.attempt(install).ok()) builder.warn("pip could not be added, so its jobs cannot call it");
}

void build_original(Builder& builder, const Lock& lock, const fs::path& original) {
  if (!lock.conda.empty()) return install_packages(builder, lock, install_conda(builder, lock, original));
  const Interpreter base = obtain_interpreter(builder, lock.python);
  if (lock.platform != native_platform()) {  // only to be checked
    make_folders(original);
    return install_packages(builder, lock, base, {"--target", original});
  }
  const Interpreter python = make_virtual_environment(builder, base, original);
  add_pip(builder, lock, python);
  install_packages(builder, lock, python);
}

std::string holder_name(const fs::path& holder) { return (fs::absolute(holder) / "").lexically_normal(); }

fs::path leased_copy(const fs::path& folder, const fs::path& holder) {
  for (const fs::path& copy : files_with_extension(folder, ".holder")) {
    if (read_file_if_exists(beside(copy, ".holder")) == holder_name(holder)) return copy;
  }
  return {};
}

// A complete copy if one is free, or else the place for a new one.
fs::path free_copy(const fs::path& folder) {
  for (const fs::path& copy : files_with_extension(folder, ".stamp")) {
    if (!fs::exists(beside(copy, ".holder"))) return copy;
  }
  for (int number = 1;; ++number) {
    fs::path copy = folder / fmt::format("c{:05}", number);
    if (!fs::exists(beside(copy, ".holder"))) return copy;
  }
}

// The stamp goes first and the holder last, so that a half-removed copy is never taken for a free one.
void discard_copy(const fs::path& copy) {
  for (const char* suffix : {".stamp", "", ".holder"}) remove_tree(beside(copy, suffix));
}

}  // namespace

fs::path environment_folder(const fs::path& cache, const std::string& id) {
  return fs::absolute(cache).lexically_normal() / "stacks/environments" / id;
}

fs::path beside(const fs::path& path, std::string_view suffix) { return path.native() + std::string(suffix); }

Fd share_use_of(const fs::path& thing) {
  Fd mark(open(beside(thing, ".ready").c_str(), O_RDONLY | O_CLOEXEC));
  if (mark && flock(mark.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) return {};
  return mark;
}

std::vector<fs::path> files_with_extension(const fs::path& folder, std::string_view extension) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == extension) files.push_back(fs::path(entry.path()).replace_extension());
  }
  std::ranges::sort(files);
  return files;
}

std::set<fs::path> copies_in(const fs::path& folder) {
  std::set<fs::path> copies;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().stem();
    if (name.starts_with('c') && parse_int(name.substr(1))) copies.insert(folder / name);
  }
  return copies;
}

fs::path install_original(Builder& builder, const Lock& lock) {
  const fs::path folder = environment_folder(builder.options().cache, lock_id(lock));
  Fd held = builder.wait_for(beside(folder, ".busy"));
  const bool fresh = !is_installed(folder);
  if (fresh) {
    for (const fs::path& part : {beside(folder, ".ready"), folder / "size", folder / kOriginalName}) remove_tree(part);
    for (const fs::path& copy : files_with_extension(folder, ".stamp")) remove_tree(beside(copy, ".stamp"));
    make_folders(folder);
    build_original(builder, lock, folder / kOriginalName);
  }
  touch(beside(folder, ".ready"));
  builder.hold(share_use_of(folder));
  held = Fd();
  if (fresh) keep_cache_within_limit(builder.options().cache);
  return folder / kOriginalName;
}

fs::path lease(const std::string& lock, const fs::path& holder, const PrepareOptions& options) {
  if (lock.empty()) return {};
  const fs::path folder = environment_folder(options.cache, lock);
  try {
    const Fd in_use = share_use_of(folder);
    std::optional<Builder> builder;
    // With no mark it may be on its way out.
    if (!in_use || !is_installed(folder)) {
      const Lock locked = require_lock(options.home, lock);
      if (!locked.image.empty()) return {};
      install_original(builder.emplace(lock, fs::absolute(options.home).parent_path(), options), locked);
    }
    fs::path copy;
    {
      const Fd held = lock_file(beside(folder, ".busy"));
      copy = leased_copy(folder, holder);
      if (copy.empty()) copy = free_copy(folder);
      write_file(beside(copy, ".holder"), holder_name(holder));
      touch(beside(folder, ".ready"));
    }
    if (!fs::exists(beside(copy, ".stamp")) || !fs::exists(copy)) {
      remove_tree(copy);
      copy_environment(folder / kOriginalName, copy);
      write_file(beside(copy, ".stamp"), tree_stamp(copy));
      keep_cache_within_limit(options.cache);
    }
    return copy;
  } catch (const BuildError& error) {
    throw SystemError(fmt::format("{}: {}", error.failure().hint, error.what()));
  } catch (const fs::filesystem_error& error) {
    throw SystemError(fmt::format("cannot copy the stack in {}: {}", folder.native(), error.code().message()));
  }
}

void end_lease(const std::string& lock, const fs::path& holder, const PrepareOptions& options) {
  if (lock.empty()) return;
  const fs::path copy = leased_copy(environment_folder(options.cache, lock), holder);
  if (copy.empty()) return;
  if (read_file_if_exists(beside(copy, ".stamp")) != tree_stamp(copy)) return discard_copy(copy);
  touch(beside(copy, ".stamp"));
  remove_tree(beside(copy, ".holder"));
}

}  // namespace shakedown::stack
