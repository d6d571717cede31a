#include "suite/touched.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/escape.h"
#include "base/git.h"
#include "base/text.h"
#include "base/work_tree.h"
#include "model/file_selection.h"

namespace shakedown::suite {
namespace {

// As in .gitignore, `**/` may stand for no folder at all.
bool is_named_by(const std::vector<std::string>& globs, const std::string& file) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return matches_glob(glob, file) || matches_glob(replace_all(glob, "/**/", "/"), file);
  });
}

}  // namespace

std::vector<fs::path> files_changed_since(const fs::path& folder, const std::string& reference) {
  const ProgramResult base = run_program(git_in(folder, {"merge-base", "--end-of-options", reference, "HEAD"}));
  if (!base.ok()) {
    reject(
        "--changed-since {}: git finds no commit that it shares with this tree; check the name, and fetch it with its "
        "history. {}",
        printable_line(reference), printable_line(trim(base.err)));
  }
  const fs::path top = top_of_tree(folder);
  const std::string names =
      git_output(top, {"diff", "-z", "--name-only", "--no-renames", std::string(trim(base.out))}) + '\0' +
      git_output(top, {"ls-files", "-z", "--others", "--exclude-standard"});
  const fs::path from = fs::canonical(folder);
  std::vector<fs::path> files;
  for (const std::string_view name : split(names, '\0')) {
    if (!trim(name).empty()) files.push_back((top / name).lexically_relative(from));
  }
  return files;
}

std::vector<bool> jobs_touched_by(const Plan& plan, std::span<const fs::path> changed) {
  std::vector<bool> touched(plan.jobs().size());
  std::vector<bool> named(changed.size());
  std::map<std::vector<std::string>, bool> known;
  for (size_t index = 0; index < touched.size(); ++index) {
    const JobSpec job = plan.spec(index, [](size_t) { return ""; });
    std::vector<std::string> globs = job.paths;
    if (!job.checks.golden.empty())
      globs.insert(globs.end(), {job.checks.golden, fs::path(job.checks.golden).replace_extension(".safetensors")});
    const auto [matches, fresh] = known.try_emplace(globs, false);
    for (size_t file = 0; fresh && file < changed.size(); ++file) {
      if (changed[file] != plan.file().filename() && is_named_by(globs, changed[file]))
        named[file] = matches->second = true;
    }
    touched[index] = matches->second || (job.paths.empty() && !changed.empty()) ||
                     std::ranges::any_of(plan.jobs()[index].needs, [&](size_t need) -> bool { return touched[need]; });
  }
  if (std::count(named.begin(), named.end(), false) > 0) touched.assign(touched.size(), true);
  return touched;
}

}  // namespace shakedown::suite
