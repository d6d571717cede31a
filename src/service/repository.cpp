#include "service/repository.h"

#include <set>

#include "base/error.h"
#include "base/escape.h"
#include "base/git.h"
#include "base/text.h"
#include "base/work_tree.h"
#include "model/credentials.h"
#include "suite/checkout.h"

namespace shakedown::service {
namespace {

// Written once the checkout is whole, and again whenever it is asked for.
fs::path use_mark_of(const fs::path& checkout) { return checkout.native() + ".used"; }

}  // namespace

std::string Branch::local_ref() const {
  constexpr std::string_view kHeads = "refs/heads/";
  if (remote.empty()) return std::string(kHeads) + name;
  return fmt::format("refs/remotes/{}/{}", remote, remote_ref.substr(kHeads.size()));
}

Repository::Repository(const fs::path& suite_file, const fs::path& home) : folder_(home / "serve/checkouts") {
  const fs::path folder = fs::weakly_canonical(suite_file.parent_path());
  top_ = top_of_tree_if_any(folder);
  if (top_.empty()) return;
  suite_ = (folder / suite_file.filename()).lexically_relative(top_);
}

std::optional<std::string> Repository::ask(std::vector<std::string> arguments) const {
  if (top_.empty()) return std::nullopt;
  const ProgramResult result = run_program(git_in(top_, std::move(arguments)));
  return result.ok() ? std::optional(std::string(trim(result.out))) : std::nullopt;
}

std::optional<Branch> Repository::find_branch(const std::string& name) const {
  Branch branch{name};
  if (name.empty()) {
    const std::string head = ask({"symbolic-ref", "--quiet", "HEAD"}).value_or("");
    if (!head.starts_with("refs/heads/") || !ask({"cat-file", "-e", "HEAD:" + suite_.native()})) return std::nullopt;
    branch.name = head.substr(std::string_view("refs/heads/").size());
  } else if (top_.empty()) {
    reject("--branch {}: the suite is not in a git repository", printable_line(name));
  } else if (!ask({"check-ref-format", "refs/heads/" + name})) {
    reject("--branch {}: that cannot be the name of a branch", printable_line(name));
  }
  branch.remote = ask({"config", "branch." + branch.name + ".remote"}).value_or("");
  branch.remote_ref = ask({"config", "branch." + branch.name + ".merge"}).value_or("");
  if (!branch.remote_ref.starts_with("refs/heads/") || !ask({"remote", "get-url", "--", branch.remote})) {
    const bool is_here = ask({"show-ref", "--verify", "refs/heads/" + branch.name}).has_value();
    branch.remote = !is_here && ask({"remote", "get-url", "origin"}) ? "origin" : "";
    branch.remote_ref = "refs/heads/" + branch.name;
  }
  branch.is_main = suite::is_on_main_branch(top_, {.branch = branch.name});
  return branch;
}

std::string Repository::fetch(const Branch& branch, const std::atomic<bool>& cancelled) const {
  constexpr Duration kLongestFetch = std::chrono::minutes(2);
  if (branch.remote.empty()) return "";
  const ProgramResult result =
      run_program(git_in(top_, {"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", branch.remote,
                                fmt::format("+{}:{}", branch.remote_ref, branch.local_ref())}),
                  {.timeout = kLongestFetch, .cancelled = &cancelled});
  if (result.ok()) return "";
  return fmt::format("cannot fetch {} from {}: {}", branch.name, branch.remote,
                     result.cut_short ? "it took too long" : printable_line(without_credentials(trim(result.err))));
}

std::string Repository::tip_of(const Branch& branch) const {
  const auto commit = ask({"rev-parse", "--verify", "--quiet", branch.local_ref() + "^{commit}"});
  if (!commit) reject("{} has no {}; name another branch with --branch", top_.native(), branch.local_ref());
  return *commit;
}

std::vector<std::string> Repository::commits_up_to(const std::string& commit) const {
  const std::string listed = ask({"rev-list", "--first-parent", "--max-count=2000", commit, "--"}).value_or(commit);
  const auto lines = split_lines(listed);
  return {lines.begin(), lines.end()};
}

bool Repository::has_on_main(const GitState& git) const {
  if (top_.empty()) return true;
  if (git.commit.size() < 40 || git.commit.find_first_not_of("0123456789abcdef") != std::string::npos || git.dirty)
    return false;
  const std::string holders =
      ask({"for-each-ref", "--contains", git.commit, "--format=%(refname)", "refs/heads", "refs/remotes/origin"})
          .value_or("");
  return std::ranges::any_of(split_lines(holders), [&](std::string_view ref) {
    const std::string_view start = ref.starts_with("refs/heads/") ? "refs/heads/" : "refs/remotes/origin/";
    return suite::is_on_main_branch(top_, {.branch = std::string(ref.substr(start.size()))});
  });
}

fs::path Repository::suite_at(const std::string& commit) {
  const auto id = ask({"rev-parse", "--verify", "--quiet", "--end-of-options", commit + "^{commit}"});
  if (!id) reject("the suite's repository has no commit {}", printable_line(commit));
  const fs::path checkout = checkout_of(*id);
  const std::scoped_lock lock(mutex_);
  // A checkout borrows the repository's objects by their path, and git cannot read it once that has moved.
  const GitState state =
      fs::exists(use_mark_of(checkout)) && fs::exists(checkout) ? suite::inspect_checkout(checkout).git : GitState();
  if (state.commit.empty()) {
    fs::remove(use_mark_of(checkout));
    remove_tree(checkout);
    check_out({top_, *id}, checkout);
  } else if (state.dirty) {
    // A job has changed tracked files, and the next run would not be of this commit.
    const ProgramResult reset = run_program(git_in(checkout, {"reset", "--quiet", "--hard", *id}));
    if (!reset.ok()) throw SystemError(fmt::format("cannot restore {}: {}", checkout.native(), trim(reset.err)));
  }
  write_file(use_mark_of(checkout), "");
  return checkout / suite_;
}

size_t Repository::sweep(const std::vector<fs::path>& in_use, Duration grace) {
  const std::scoped_lock lock(mutex_);
  std::set<fs::path> unused;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder_, missing)) {
    if (entry.is_directory()) unused.insert(entry.path().filename());
  }
  for (const fs::path& file : in_use) {
    if (const fs::path below = file.lexically_relative(folder_); !below.empty()) unused.erase(*below.begin());
  }
  size_t removed = 0;
  for (const fs::path& name : unused) {
    const auto used = fs::last_write_time(use_mark_of(folder_ / name), missing);
    if (!missing && fs::file_time_type::clock::now() - used < grace) continue;
    fs::remove(use_mark_of(folder_ / name));
    remove_tree(folder_ / name);
    ++removed;
  }
  return removed;
}

}  // namespace shakedown::service
