#include "base/work_tree.h"

#include "base/error.h"
#include "base/escape.h"
#include "base/git.h"
#include "base/text.h"

namespace shakedown {
namespace {

void check_out_submodules(const Revision& revision, const fs::path& target) {
  const std::string listing = git_output(revision.repository, {"ls-tree", "-r", "-z", revision.commit});
  for (const std::string_view entry : split(listing, '\0')) {
    if (!entry.starts_with("160000 commit ")) continue;
    const size_t tab = entry.find('\t');
    const std::string_view head = entry.substr(0, tab);
    const fs::path path = entry.substr(tab + 1);
    const Revision part = {revision.repository / path, std::string(head.substr(head.rfind(' ') + 1))};
    // One that the user has not checked out stays empty on this side as well.
    if (!fs::exists(part.repository / ".git")) continue;
    if (!run_program(git_in(part.repository, {"cat-file", "-e", part.commit})).ok()) {
      reject("the submodule {} lacks commit {}; run git fetch in it", path.string(), part.commit);
    }
    check_out(part, target / path);
  }
}

}  // namespace

std::string git_output(const fs::path& folder, const std::vector<std::string>& arguments, const EnvChanges& env,
                       std::string input) {
  ProgramResult result = run_program(git_in(folder, arguments, env), {.input = std::move(input)});
  if (!result.ok())
    reject("git {} failed in {}: {}", shell_join(arguments), folder.string(), printable_line(trim(result.err)));
  return std::move(result.out);
}

fs::path top_of_tree(const fs::path& folder) {
  const std::string line = git_output(folder, {"rev-parse", "--show-toplevel"});
  return line.substr(0, line.size() - 1);
}

fs::path top_of_tree_if_any(const fs::path& folder) {
  try {
    return top_of_tree(folder);
  } catch (const InputError&) {
    return {};
  }
}

void check_out(const Revision& revision, const fs::path& target) {
  const fs::path own = target / ".git";
  make_folders(own / "objects/info");
  make_folders(own / "refs");
  const fs::path common =
      revision.repository / trim(git_output(revision.repository, {"rev-parse", "--git-common-dir"}));
  write_file(own / "objects/info/alternates", (common / "objects").string() + '\n');
  write_file(own / "HEAD", revision.commit + '\n');
  if (const auto shallow = read_file_if_exists(common / "shallow")) write_file(own / "shallow", *shallow);
  // From the user's repository, whose settings say how to fill in large files and those that a partial clone lacks.
  git_output(revision.repository,
             {"-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "--work-tree", target, "read-tree",
              "--reset", "-u", "--no-recurse-submodules", revision.commit},
             {{"GIT_INDEX_FILE", own / "index"}});
  check_out_submodules(revision, target);
}

}  // namespace shakedown
