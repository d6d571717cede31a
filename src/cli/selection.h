// The options that choose jobs from a suite, for the commands that take them.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "suite/plan.h"

namespace shakedown::cli {

struct Selection {
  std::string suite;  // a file or a folder; empty for the current folder
  std::string keywords;
  std::vector<std::string> jobs;
  std::vector<std::string> vars;  // NAME=VALUE
};

// Adds SUITE, -k, --job and --var. `selection` must outlive the command.
void add_selection_options(Command& command, Selection& selection);
// Absolute, whether or not it exists.
fs::path suite_file_of(const Selection& selection);
std::map<std::string, std::string> variables_of(const Selection& selection);
// Loads and checks the suite, and prints its warnings. The plan may have no job.
suite::Plan load_suite(const Selection& selection);
// As load_suite, but selecting no job is an InputError.
suite::Plan load_selection(const Selection& selection);
// Those that the plan's jobs run on.
std::vector<TargetSpec> targets_of(const suite::Plan& plan);

}  // namespace shakedown::cli
