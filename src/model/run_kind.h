// What kind of run one is, and what else a resumed run must keep.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/json_fwd.h"
#include "model/publication.h"

namespace shakedown {

using RunId = int64_t;
using JobId = int64_t;

struct CommandRun {};

struct ScheduledRun {
  std::string schedule;
};

struct Rerun {
  RunId of = 0;
  std::string schedule;  // that of the first run, while the rerun stands for it in the history
};

// Some jobs of the served suite at the branch's newest commit, asked for by hand.
struct LatestRun {};

struct PullRequestRun {
  int64_t number = 0;
  std::string head;
  std::string base;
};

// Its trials are side jobs, and it has no job of its own.
struct BisectionRun {
  JobId good = 0;
  JobId bad = 0;
  std::string metric;
  bool once = false;  // one trial, with no search

  bool operator==(const BisectionRun&) const = default;
};

// Of `doctor --probe`. It says nothing about the suite's tests.
struct ProbeRun {};

// Holds the machines of `shakedown shell`.
struct ShellRun {};

// These two ran elsewhere, and nothing of them is ever run here. A server holds the first, and its runners the second.
struct UploadedRun {};
struct CopiedRun {};

struct RunOptions {
  std::variant<CommandRun, ScheduledRun, Rerun, PullRequestRun, BisectionRun, ProbeRun, ShellRun, UploadedRun,
               CopiedRun, LatestRun>
      kind;
  std::optional<int> most_jobs;  // at once
  bool promote = false;
  bool compile_only = false;
  std::string against;  // if it compares: the folder of the home in which its old side was made ready
  bool publish = false;
  std::vector<Publication> publications;
  std::set<std::string> secrets;  // the names of variables that no job inherits unless it asks for them

  // Null for another kind.
  template <typename Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&kind);
  }
  bool ran_elsewhere() const { return as<UploadedRun>() != nullptr || as<CopiedRun>() != nullptr; }
  // Empty if it stands for none.
  std::string schedule() const;
  // The kind in a word, as it is stored and as the API gives it; empty for a command's run.
  std::string_view origin() const;
};

void to_json(Json& json, const RunOptions& options);
void from_json(const Json& json, RunOptions& options);

}  // namespace shakedown
