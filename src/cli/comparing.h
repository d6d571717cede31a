// The part of `run` that is about --against: its flags, and the files and text of its comparisons.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "app/driver.h"
#include "cli/command.h"
#include "model/comparison/comparison.h"
#include "model/requests.h"

namespace shakedown::cli {

// --tolerance and --module, as `diff` has them too. `options` must outlive the command.
void add_comparison_options(Command& command, ComparisonOptions& options);

class Against {
 public:
  void add_options(Command& command);
  // Nothing without --against.
  std::optional<AgainstRequest> request() const;
  // These keep the text of each comparison.
  app::DriverOptions driver_options();
  // Joins the jobs' Markdown into the run's diff.md and GitHub's step summary, and prints the comparisons.
  void report(const RunRecord& run, const Common& common) const;

 private:
  std::optional<std::string> reference_;
  std::optional<int> repeats_;
  ComparisonOptions options_;
  std::map<JobId, std::string> texts_;
};

}  // namespace shakedown::cli
