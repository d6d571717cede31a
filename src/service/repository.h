// The git repository of the served suite. Its work tree is never touched: commits are checked out under the home.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/time.h"
#include "model/provenance.h"

namespace shakedown::service {

struct Branch {
  std::string name;
  std::string remote;      // empty: the branch of the clone itself
  std::string remote_ref;  // "refs/heads/main"
  bool is_main = false;

  std::string local_ref() const;
};

// Every member blocks, and is safe from any thread.
class Repository {
 public:
  Repository(const fs::path& suite_file, const fs::path& home);

  // The top folder of the user's clone, where commits are fetched to; empty outside git.
  const fs::path& repository() const { return top_; }
  // The suite file in a checkout of that commit, which stays as long as the files of a run that uses it.
  fs::path suite_at(const std::string& commit);

  // Without a name, the one that is checked out: nothing if there is none, or git does not track the suite.
  std::optional<Branch> find_branch(const std::string& name) const;
  // Returns what went wrong, if anything.
  std::string fetch(const Branch& branch, const std::atomic<bool>& cancelled) const;
  std::string tip_of(const Branch& branch) const;
  // This commit, and its latest ancestors along first parents.
  std::vector<std::string> commits_up_to(const std::string& commit) const;

  // Whether the main branch has this commit, as it has none of a fork's. Outside git, every run counts as its own.
  bool has_on_main(const GitState& git) const;
  fs::path checkout_of(const std::string& commit) const { return folder_ / commit; }
  // Removes the checkouts that hold none of these files, and that nobody has asked for within `grace`.
  size_t sweep(const std::vector<fs::path>& in_use, Duration grace);

 private:
  std::optional<std::string> ask(std::vector<std::string> arguments) const;

  fs::path top_;
  fs::path suite_;  // relative to the top
  fs::path folder_;
  std::mutex mutex_;
};

}  // namespace shakedown::service
