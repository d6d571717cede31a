#include "github/gate/workspace.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/escape.h"
#include "base/git.h"
#include "base/hash.h"
#include "base/text.h"
#include "base/work_tree.h"
#include "model/credentials.h"

namespace shakedown::github {
namespace {

std::string ref_of(int64_t pull, std::string_view name) { return fmt::format("refs/shakedown/pull/{}/{}", pull, name); }

[[noreturn]] void git_failed(std::string_view command, const ProgramResult& result) {
  throw SystemError(
      fmt::format("git {} failed: {}", command,
                  result.cut_short ? "it took too long" : printable_line(without_credentials(trim(result.err)))));
}

}  // namespace

Workspace::Workspace(fs::path clone, const fs::path& suite, const fs::path& home, const std::atomic<bool>* cancelled)
    : clone_(std::move(clone)),
      suite_((fs::relative(suite.parent_path(), clone_) / suite.filename()).lexically_normal()),
      folder_(fs::weakly_canonical(home) / "pulls"),
      cancelled_(cancelled) {}

ProgramResult Workspace::attempt(std::vector<std::string> arguments) const {
  const EnvChanges env = {{"GIT_AUTHOR_NAME", "Shakedown"},
                          {"GIT_AUTHOR_EMAIL", "shakedown@localhost"},
                          {"GIT_COMMITTER_NAME", "Shakedown"},
                          {"GIT_COMMITTER_EMAIL", "shakedown@localhost"}};
  ProgramResult result = run_program(git_in(clone_, std::move(arguments), env),
                                     {.timeout = std::chrono::minutes(10), .cancelled = cancelled_});
  // No SystemError, which would be told to the pull request as its outcome.
  if (cancelled_ != nullptr && *cancelled_) throw std::runtime_error("the server is stopping");
  return result;
}

std::string Workspace::git(const std::vector<std::string>& arguments) const {
  const ProgramResult result = attempt(arguments);
  if (!result.ok()) git_failed(arguments.front(), result);
  return result.out.substr(0, result.out.find_last_not_of('\n') + 1);
}

void Workspace::fetch(const std::string& from, const std::string& to) const {
  git({"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules",
       "--refmap=", "origin", fmt::format("+{}:{}", from, to)});
}

std::string Workspace::fetch_branch(const std::string& branch) const {
  const std::string ref = "refs/shakedown/base/" + sha256_hex(branch).substr(0, 16);
  fetch("refs/heads/" + branch, ref);
  return git({"rev-parse", "--verify", ref});
}

std::optional<std::string> Workspace::merge(int64_t pull, const std::string& head, const std::string& base) const {
  fetch(fmt::format("refs/pull/{}/head", pull), ref_of(pull, "head"));
  if (!attempt({"cat-file", "-e", head + "^{commit}"}).ok())
    throw SystemError(fmt::format("the remote origin does not have commit {} in pull request {}", head, pull));
  std::string merged = head;
  if (!attempt({"merge-base", "--is-ancestor", base, head}).ok()) {
    const ProgramResult tree = attempt({"merge-tree", "--write-tree", "--no-messages", base, head});
    if (tree.status == 1 && !tree.out.empty()) return std::nullopt;
    if (!tree.ok()) git_failed("merge-tree", tree);
    merged = git({"commit-tree", "--no-gpg-sign", "-p", base, "-p", head, "-m",
                  fmt::format("Merge pull request {}", pull), std::string(trim(tree.out))});
  }
  git({"update-ref", ref_of(pull, "merged"), merged});
  return merged;
}

std::vector<fs::path> Workspace::changed_files(const std::string& before, const std::string& after) const {
  const std::string names = git({"diff-tree", "-r", "-z", "--name-only", "--no-renames", before, after});
  std::vector<fs::path> files;
  for (const std::string_view name : split(names, '\0')) {
    if (!name.empty()) files.push_back((clone_ / name).lexically_relative((clone_ / suite_).parent_path()));
  }
  return files;
}

Checkout Workspace::check_out_pull(int64_t pull, const std::string& commit) const {
  return check_out(fmt::format("{}-{}", pull, commit), commit);
}

Checkout Workspace::check_out(const std::string& name, const std::string& commit) const {
  const fs::path top = folder_ / name;
  if (!fs::exists(top)) {
    make_folders(folder_);
    const TempFolder draft(folder_);
    try {
      shakedown::check_out({clone_, commit}, draft.path() / "tree");
    } catch (const InputError& error) {
      throw SystemError(error.what());
    }
    fs::rename(draft.path() / "tree", top);
  }
  fs::last_write_time(top, fs::file_time_type::clock::now());
  return {top, top / suite_};
}

void Workspace::forget(int64_t pull) const {
  for (const char* name : {"head", "merged"}) attempt({"update-ref", "-d", ref_of(pull, name)});
}

void Workspace::sweep(Time before, const std::vector<std::string>& in_use) const {
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, missing)) {
    const std::string name = entry.path().filename();
    const std::string commit = name.substr(name.find('-') + 1);
    const bool used = std::ranges::any_of(in_use, [&](const std::string& text) { return contains(text, commit); });
    if (!used && std::chrono::file_clock::to_sys(entry.last_write_time()) < before) remove_tree(entry.path());
  }
}

std::string Workspace::without_paths(std::string_view text) const {
  std::string clean = without_credentials(text);
  const std::string start = folder_.native() + '/';
  for (size_t at = clean.find(start); at != std::string::npos; at = clean.find(start, at)) {
    const size_t slash = clean.find('/', at + start.size());
    clean.erase(at, slash == std::string::npos ? start.size() : slash + 1 - at);
  }
  return clean;
}

}  // namespace shakedown::github
