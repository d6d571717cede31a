#include "engine/approvals/merged.h"

#include "base/git.h"
#include "base/text.h"
#include "base/work_tree.h"

namespace shakedown::engine {
namespace {

// `git apply` passes over the files outside the folder that it runs in.
std::string without_binary_files(std::string_view patch) {
  std::string kept;
  while (!patch.empty()) {
    const size_t next = patch.find("\ndiff --git ");
    const std::string_view file = patch.substr(0, next == std::string_view::npos ? next : next + 1);
    if (!contains(file, "\nBinary files ")) kept += file;
    patch.remove_prefix(file.size());
  }
  return kept;
}

bool descends_from(const fs::path& top, const std::string& commit, const ApprovedChange& approval) {
  return !approval.commit.empty() &&
         run_program(git_in(top, {"merge-base", "--is-ancestor", "--end-of-options", approval.commit, commit})).ok();
}

bool is_in_tree(const fs::path& top, const ApprovedChange& approval) {
  return !top.empty() && (descends_from(top, "HEAD", approval) ||
                          run_program(git_in(top, {"apply", "--reverse", "--check"}), {.input = approval.patch}).ok());
}

}  // namespace

std::string patch_since(const fs::path& folder, const std::string& base) {
  constexpr size_t kLargestPatch = size_t{1} << 20;
  const fs::path top = top_of_tree_if_any(folder);
  if (top.empty() || base.empty()) return "";
  const ProgramResult parted = run_program(git_in(top, {"merge-base", "--end-of-options", base, "HEAD"}));
  const ProgramResult diff = run_program(git_in(
      top, {"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--no-renames", "--src-prefix=a/",
            "--dst-prefix=b/", "--unified=1", "--end-of-options", parted.ok() ? std::string(trim(parted.out)) : base}));
  return diff.ok() && diff.out.size() <= kLargestPatch ? without_binary_files(diff.out) : "";
}

std::vector<ApprovedChange> merged_into(const fs::path& folder, std::vector<ApprovedChange> approvals) {
  const fs::path top = top_of_tree_if_any(folder);
  std::erase_if(approvals, [&](const ApprovedChange& each) { return !each.of_stacks && !is_in_tree(top, each); });
  return approvals;
}

bool is_brought_by(const fs::path& folder, const std::string& base, const ApprovedChange& approval) {
  const fs::path top = top_of_tree_if_any(folder);
  if (!is_in_tree(top, approval) || descends_from(top, base, approval)) return false;
  const TempFolder scratch;
  const EnvChanges index = {{"GIT_INDEX_FILE", (scratch.path() / "index").native()}};
  return run_program(git_in(top, {"read-tree", "--end-of-options", base}, index)).ok() &&
         !run_program(git_in(top, {"apply", "--cached", "--reverse", "--check"}, index), {.input = approval.patch})
              .ok();
}

}  // namespace shakedown::engine
