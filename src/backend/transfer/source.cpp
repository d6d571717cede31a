#include "backend/transfer/source.h"

#include <set>

#include "base/error.h"
#include "base/git.h"
#include "base/text.h"
#include "base/walk.h"

namespace shakedown::backend {
namespace {

// A folder among these is a repository of its own.
std::string unignored_names(const fs::path& folder) {
  ProgramResult listed = run_program(git_in(folder, {"ls-files", "-z", "--cached", "--others", "--exclude-standard"}));
  if (listed.ok() && !listed.out.empty() && !listed.out.starts_with("./")) return listed.out;
  // It is outside git, or its repository ignores it as a whole.
  const TempFolder empty;
  run_program(git_in(empty.path(), {"init", "--quiet", "--bare", "--template="}));
  listed = run_program(
      git_in(folder, {"--git-dir", empty.path(), "--work-tree=.", "ls-files", "-z", "-o", "--exclude-standard"}));
  if (!listed.ok()) reject("git is needed to list the files of {}: {}", folder.native(), trim(listed.err));
  return listed.out;
}

void add_unignored(const fs::path& root, const fs::path& below, std::set<std::string>& files) {
  const std::string names = unignored_names(root / below);
  for (std::string_view name : split(names, '\0')) {
    if (name.ends_with('/')) name.remove_suffix(1);
    if (name.empty()) continue;
    const fs::file_status status = fs::symlink_status(root / below / name);
    if (fs::is_regular_file(status) || fs::is_symlink(status)) files.insert(below / name);
    if (fs::is_directory(status)) add_unignored(root, below / name, files);
  }
}

void add_extra(const fs::path& root, const fs::path& written, std::set<std::string>& files) {
  const fs::path path = written.lexically_normal();
  if (path.is_absolute() || !fs::exists(root / path)) return;
  if (*path.begin() == "..") {
    reject("{} is outside the suite's folder, so the hosts would not get it; move it inside", written.native());
  }
  if (!fs::is_directory(root / path)) {
    files.insert(path);
  } else if (fs::exists(root / path / "pyproject.toml") || fs::exists(root / path / "setup.py")) {
    // What git ignores in a project is environments and build output.
    if (path != ".") add_unignored(root, path, files);
  } else {
    for (FolderWalk walk(root / path); walk.next();) {
      if (walk.entry().is_regular_file()) files.insert((path / walk.name()).lexically_normal());
    }
  }
}

}  // namespace

std::vector<std::string> source_files(const fs::path& folder, const std::vector<std::string>& extra,
                                      const fs::path& home) {
  std::set<std::string> files;
  add_unignored(folder, "", files);
  for (const std::string& path : extra) add_extra(folder, path, files);
  const std::string own = fs::weakly_canonical(home).lexically_relative(fs::weakly_canonical(folder)).native() + "/";
  std::erase_if(files, [&](const std::string& file) { return file.starts_with(own); });
  return {files.begin(), files.end()};
}

std::string pack_source(const fs::path& folder, const std::vector<std::string>& extra, const fs::path& home) {
  ProgramResult packed = run_program(
      {{"tar", "-c", "-f-", "-Igzip -1", "--no-recursion", "--null", "-T-"}, folder, {{"TAR_OPTIONS", std::nullopt}}},
      {.input = null_ended(source_files(folder, extra, home))});
  // Status 1 says that a file changed while it was read.
  if (packed.status > 1) throw SystemError(fmt::format("cannot pack {}: {}", folder.native(), trim(packed.err)));
  return std::move(packed.out);
}

std::string null_ended(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += name + '\0';
  return text;
}

}  // namespace shakedown::backend
