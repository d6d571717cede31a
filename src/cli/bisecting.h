// Drives bisections for `bisect` and for `run --bisect`.
#pragma once

#include "app/bisect.h"
#include "cli/console.h"
#include "model/bisection.h"

namespace shakedown::cli {

void check_bisect_flags(bool bisect, const std::string& budget);
BisectionAnswer drive_bisection(Console& console, app::Search& search);
// The --home flag that a later command needs to find the same store, with a space before it; or nothing.
std::string home_flag_for(const fs::path& home);

// One search for each set of the run's jobs that broke in the same way after the same changes. Adds the answers to
// the jobs' reports, and prints the run and then the answers.
void bisect_and_print_run(Console& console, RunRecord& run, const std::string& budget, const Common& common);

}  // namespace shakedown::cli
