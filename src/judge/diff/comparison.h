// Compares two sides in all that they hold.
#pragma once

#include "judge/diff/gaps.h"
#include "judge/diff/programs.h"
#include "judge/diff/training.h"
#include "model/comparison/comparison.h"

namespace shakedown::judge {

Comparison compare_sides(const ProgramSides& programs, const SideRuns& runs, const HostLosses& host_losses,
                         const SideEvidence& found, const ComparisonOptions& options);

}  // namespace shakedown::judge
