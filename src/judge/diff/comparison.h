// All that is found by comparing two sides, and its JSON.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "judge/diff/profiles.h"
#include "judge/diff/programs.h"
#include "judge/diff/training.h"
#include "model/change.h"

namespace shakedown::judge {

struct ComparisonOptions {
  double tolerance = kDefaultLossTolerance;
  std::vector<std::string> modules;  // globs; none selects the programs that matter
};

struct Comparison {
  std::array<std::string, 2> labels;
  std::array<std::string, 2> contents;  // what each side held, in words
  // Why the sides cannot be trusted to be whole, such as a job that failed.
  std::string obstacle;
  std::optional<HloComparison> hlo;
  std::optional<LossComparison> loss;
  std::vector<SpeedChange> speed;
  std::optional<ProfileComparison> profile;
  std::optional<ResumeCheck> resume;
  std::vector<Change> changed;
  std::vector<std::string> warnings;

  // The worst of HLO, loss and resume. Speed counts only where it is clearly worse; profiles only explain.
  Sameness verdict() const;
  // The obstacle, or else why it is unknown; otherwise empty.
  std::string reason() const;
};

Comparison compare_sides(const ProgramSides& programs, const SideRuns& runs, const HostLosses& host_losses,
                         const ComparisonOptions& options);

// As `shakedown diff --json` prints it.
Json comparison_json(const Comparison& comparison);

}  // namespace shakedown::judge
