#include "engine/against/trees.h"

#include <algorithm>
#include <fstream>

#include "base/git.h"
#include "base/text.h"

namespace shakedown::engine {
namespace {

fs::path real_path(const fs::path& path) {
  std::error_code unreachable;
  return fs::weakly_canonical(path, unreachable);
}

std::optional<std::string> name_within(const fs::path& path, const fs::path& folder) {
  const std::string start = (folder / "").string();
  std::string name = (path / "").string();
  if (!name.starts_with(start)) return std::nullopt;
  name.erase(0, start.size());
  if (!name.empty()) name.pop_back();
  return name;
}

bool is_environment(const fs::path& folder) {
  std::error_code error;
  if (fs::exists(folder / "pyvenv.cfg", error) || fs::exists(folder / "conda-meta", error)) return true;
  if (folder.filename() == "bin" && fs::exists(folder.parent_path() / "pyvenv.cfg", error)) return true;
  // As `pip install --target` leaves it.
  constexpr int kMostEntries = 1000;
  fs::directory_iterator entry(folder, error);
  for (int count = 0; !error && entry != fs::directory_iterator() && count < kMostEntries; ++count) {
    if (entry->path().extension() == ".dist-info") return true;
    entry.increment(error);
  }
  return false;
}

}  // namespace

Trees::Trees(const fs::path& current, const fs::path& old, const fs::path& home)
    : current_(real_path(current)), old_(real_path(old)) {
  for (const Program& git : {git_in(current_, {"ls-files", "-z", "--recurse-submodules"}),
                             git_in(old_, {"--git-dir", old_ / ".git", "ls-files", "-z"})}) {
    const std::string listing = run_program(git).out;
    for (const std::string_view name : split(listing, '\0')) {
      if (!name.empty()) files_.emplace(name);
    }
  }
  for (const fs::path& folder : {home, cache_folder()}) {
    if (const auto name = name_of(folder)) own_folders_.push_back(*name);
  }
}

std::vector<std::string> Trees::files_below(const std::string& folder) const {
  if (folder.empty()) return {files_.begin(), files_.end()};
  return {files_.lower_bound(folder + '/'), files_.lower_bound(folder + static_cast<char>('/' + 1))};
}

std::optional<std::string> Trees::name_of(const fs::path& path) const {
  const fs::path real = real_path(path);
  return name_within(real, old_) ? std::nullopt : name_within(real, current_);
}

bool Trees::differs(const std::string& name) const {
  if (!files_.contains(name)) return false;
  std::error_code error;
  const auto is_file = [&](const fs::path& top) { return fs::is_regular_file(fs::symlink_status(top / name, error)); };
  if (!is_file(current_) || !is_file(old_)) return is_file(current_) != is_file(old_);
  return MappedFile(current_ / name).bytes() != MappedFile(old_ / name).bytes();
}

bool Trees::belongs_to_a_tool(const std::string& name) const {
  if (files_.contains(name)) return false;
  const auto holds_it = [&](const std::string& folder) { return (name + '/').starts_with(folder + '/'); };
  if (std::ranges::any_of(own_folders_, holds_it)) return true;
  fs::path folder;
  for (const fs::path& part : fs::path(name)) {
    folder /= part;
    std::error_code error;
    if (!fs::is_directory(current_ / folder, error) || !files_below(folder).empty()) continue;
    if (part.string().starts_with('.') || part == "node_modules" || is_environment(current_ / folder)) return true;
  }
  return false;
}

bool Trees::is_ignored(const std::string& name) const {
  return run_program(git_in(current_, {"check-ignore", "--quiet", "--", name})).ok();
}

std::string first_bytes(const fs::path& file, size_t count) {
  std::error_code error;
  if (!fs::is_regular_file(file, error)) return "";
  std::string bytes(std::min<uintmax_t>(count, fs::file_size(file, error)), '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(bytes.data(), std::ssize(bytes));
  bytes.resize(static_cast<size_t>(stream.gcount()));
  return bytes;
}

}  // namespace shakedown::engine
