// The part of `run` that is about --against: its flags, and the files and text of its comparisons.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "cli/command.h"
#include "engine/against/reviewer.h"

namespace shakedown::cli {

// --tolerance and --module, as `diff` has them too. `options` must outlive the command.
void add_comparison_options(Command& command, judge::ComparisonOptions& options);
void check_comparison_options(const judge::ComparisonOptions& options);

class Against {
 public:
  void add_options(Command& command);
  // A run that compares if --against was given, and otherwise an ordinary one.
  engine::OwnedRun create_run(engine::Services& services, const suite::Plan& plan, const engine::NewRun& request);
  // Writes diff.html and diff.md into each job's folder as it is compared.
  engine::AgainstHooks hooks();
  // Joins the jobs' Markdown into the run's diff.md and GitHub's step summary, and prints the comparisons.
  void report(const RunRecord& run, const Common& common) const;

 private:
  std::optional<std::string> reference_;
  std::optional<int> repeats_;
  judge::ComparisonOptions options_;
  std::shared_ptr<engine::Baseline> baseline_;
  std::map<JobId, std::string> texts_;
};

}  // namespace shakedown::cli
