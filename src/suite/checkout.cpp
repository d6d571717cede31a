#include "suite/checkout.h"

#include "base/git.h"
#include "base/text.h"

namespace shakedown::suite {
namespace {

ProgramResult ask_git(const fs::path& folder, std::vector<std::string> arguments) {
  return run_program(git_in(folder, std::move(arguments), {{"LC_ALL", "C"}}));
}

}  // namespace

bool is_pull_request_workflow() { return get_env("GITHUB_EVENT_NAME").value_or("").starts_with("pull_request"); }

bool is_on_main_branch(const fs::path& folder, const GitState& git) {
  if (is_pull_request_workflow()) return false;
  const std::string head = ask_git(folder, {"symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"}).out;
  const std::vector<std::string> names = head.empty() ? std::vector<std::string>{"main", "master"}
                                                      : std::vector{std::string(trim(head.substr(head.find('/') + 1)))};
  for (const std::string& name : names) {
    if (git.branch == name) return true;
    if (!git.branch.empty()) continue;
    if (!ask_git(folder, {"for-each-ref", "--points-at=HEAD", "refs/heads/" + name, "refs/remotes/origin/" + name})
             .out.empty())
      return true;
  }
  return false;
}

Checkout inspect_checkout(const fs::path& folder) {
  const ProgramResult status = ask_git(folder, {"status", "--porcelain=v2", "--branch", "--untracked-files=no"});
  // A repository that git will not read may be on any branch.
  if (!status.ok())
    return {.purpose = status.status == 127 || contains(status.err, "not a git repository") ? Purpose::main
                                                                                            : Purpose::pull_request};
  GitState git;
  for (const std::string_view line : split_lines(status.out)) {
    const std::string_view value = line.substr(line.rfind(' ') + 1);
    if (line.starts_with("# branch.oid ") && value != "(initial)") git.commit = value;
    if (line.starts_with("# branch.head ") && value != "(detached)") git.branch = value;
    git.dirty |= !line.starts_with('#');
  }
  return {git, !git.dirty && is_on_main_branch(folder, git) ? Purpose::main : Purpose::pull_request};
}

}  // namespace shakedown::suite
