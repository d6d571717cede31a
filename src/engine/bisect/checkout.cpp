#include "engine/bisect/checkout.h"

#include "base/error.h"
#include "base/git.h"
#include "base/text.h"
#include "base/walk.h"
#include "base/work_tree.h"

namespace shakedown::engine {
namespace {

// Data sets and virtual environments are linked to rather than copied.
bool is_small(const fs::path& path) {
  constexpr uintmax_t kMostBytes = 64 << 20;
  constexpr uintmax_t kBytesAFile = 32 << 10;
  std::error_code error;
  if (!fs::is_directory(path, error)) return fs::file_size(path, error) < kMostBytes;
  uintmax_t bytes = 0;
  FolderWalk walk(path, {.must_list = false});
  while (bytes < kMostBytes && walk.next()) {
    std::error_code no_size;
    const uintmax_t size = walk.entry().file_size(no_size);
    bytes += kBytesAFile + (no_size ? 0 : size);
  }
  return walk.unlisted().empty() && bytes < kMostBytes;
}

bool holds(const fs::path& folder, const fs::path& path) {
  return (path.native() + "/").starts_with(folder.native() + "/");
}

}  // namespace

std::string_view committed_part(std::string_view commit) { return commit.substr(0, commit.find('-')); }

fs::path TrialSources::at(const std::string& commit) const {
  if (commit.empty()) return source_;
  const fs::path top = top_of_tree(source_);
  const fs::path copy = folder_ / commit.substr(0, 12).append(commit.ends_with("-dirty") ? "-dirty" : "");
  const fs::path ready = copy.native() + ".ready";
  if (!fs::exists(ready)) {
    const std::string id(committed_part(commit));
    if (!run_program(git_in(top, {"cat-file", "-e", id + "^{commit}"})).ok()) {
      reject("{} does not have the commit {}; fetch it, with `git fetch --unshallow` if the clone is shallow",
             top.native(), id);
    }
    remove();
    check_out({top, id}, copy);
    if (commit != id) {
      const std::string edits = git_output(top, {"diff-index", "--patch", "--binary", id});
      if (!edits.empty()) git_output(copy, {"apply"}, {}, edits);
    }
    copy_untracked(top, copy);
    write_file(ready, "");
  }
  fs::path folder = (copy / trim(git_output(source_, {"rev-parse", "--show-prefix"}))).lexically_normal();
  make_folders(folder);
  return folder.has_filename() ? folder : folder.parent_path();
}

void TrialSources::copy_untracked(const fs::path& top, const fs::path& copy) const {
  const fs::path home = fs::weakly_canonical(home_);
  const std::string listing = git_output(top, {"ls-files", "-z", "--others", "--directory"});
  for (std::string_view name : split(listing, '\0')) {
    if (name.ends_with('/')) name.remove_suffix(1);
    const fs::path from = top / name;
    const fs::path to = copy / name;
    std::error_code ignored;
    if (name.empty() || from == home || from.filename() == "__pycache__" || from.filename() == ".shakedown" ||
        fs::exists(to, ignored))
      continue;
    fs::create_directories(to.parent_path(), ignored);
    if (!fs::is_symlink(from, ignored) && !holds(from, home) && is_small(from)) {
      fs::copy(from, to, fs::copy_options::recursive | fs::copy_options::copy_symlinks, ignored);
    } else {
      fs::create_symlink(from, to, ignored);
    }
  }
}

}  // namespace shakedown::engine
