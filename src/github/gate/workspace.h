// The commits of pull requests: fetched into the server's clone under refs/shakedown/, and checked out below the home.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "base/process.h"

namespace shakedown::github {

struct Checkout {
  fs::path top;
  fs::path suite;  // which may not exist
};

// Every call blocks, and none touches the clone's own branches or files. Where git fails, a SystemError is thrown.
class Workspace {
 public:
  Workspace(fs::path clone, const fs::path& suite, const fs::path& home, const std::atomic<bool>* cancelled = nullptr);

  // Returns its tip.
  std::string fetch_branch(const std::string& branch) const;
  // Exactly that commit, wherever the pull request has moved since, merged into `base`. Nothing if they conflict.
  std::optional<std::string> merge(int64_t pull, const std::string& head, const std::string& base) const;
  // Relative to the suite's folder.
  std::vector<fs::path> changed_files(const std::string& before, const std::string& after) const;

  // The rules are read from a copy that no job runs in.
  Checkout check_out_base(const std::string& commit) const { return check_out("base-" + commit, commit); }
  Checkout check_out_pull(int64_t pull, const std::string& commit) const;
  void forget(int64_t pull) const;
  // Removes the checkouts that were last asked for before that time, unless one of `in_use` mentions them.
  void sweep(Time before, const std::vector<std::string>& in_use) const;
  // For text that others will read.
  std::string without_paths(std::string_view text) const;

 private:
  ProgramResult attempt(std::vector<std::string> arguments) const;
  std::string git(const std::vector<std::string>& arguments) const;
  void fetch(const std::string& from, const std::string& to) const;
  Checkout check_out(const std::string& name, const std::string& commit) const;

  fs::path clone_;
  fs::path suite_;  // within a checkout
  fs::path folder_;
  const std::atomic<bool>* cancelled_;
};

}  // namespace shakedown::github
