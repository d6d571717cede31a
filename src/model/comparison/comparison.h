// All that is found by comparing two sides, and its JSON.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "model/allowances.h"
#include "model/change.h"
#include "model/comparison/arrays.h"
#include "model/comparison/cost.h"
#include "model/comparison/profiles.h"
#include "model/comparison/programs.h"
#include "model/comparison/training.h"
#include "model/doubt.h"

namespace shakedown {

struct ComparisonOptions {
  std::optional<double> tolerance;        // of the loss; it goes before the test's
  std::vector<std::string> modules;       // globs; none selects the programs that matter
  std::optional<double> array_tolerance;  // in place of each type's
  Allowances held_to;
};

// A doubt of one side's own, or evidence that one side has and the other lacks.
struct ComparedDoubt {
  Doubt doubt;
  size_t side = 0;
  bool bears = false;  // it may hide a difference
};

struct ComparedCommit {
  std::string hash;  // empty if it is not known
  std::string subject;
  bool dirty = false;
};

struct Comparison {
  std::array<std::string, 2> labels;
  std::array<std::string, 2> contents;  // what each side held, in words
  // Why the sides cannot be trusted to be whole, such as a job that failed.
  std::string obstacle;
  std::optional<CostComparison> cost;
  std::optional<HloComparison> hlo;
  std::optional<LossComparison> loss;
  std::vector<SpeedChange> speed;
  std::optional<ProfileComparison> profile;
  std::optional<ResumeCheck> resume;
  std::optional<ArrayComparison> arrays;
  std::optional<ArrayComparison> layers;  // of one recorded step; they only explain why the loss differs
  Allowances held_to;
  std::vector<AllowanceCheck> allowances;
  std::array<ComparedCommit, 2> commits;
  std::string program_digest;  // of after's programs, if the HLO is not the same
  std::vector<Change> changed;
  std::vector<ComparedDoubt> doubts;
  std::vector<std::string> warnings;  // the doubts' texts too

  // Each part that counts, with its verdict as the test holds it.
  struct Part {
    std::string name;
    Sameness verdict = Sameness::unknown;
    std::string reason;
  };
  std::vector<Part> counted_parts() const;
  // The worst of those, and no better than unknown with a doubt that bears on it. Speed counts where it is clearly
  // worse or undecided; profiles only explain.
  Sameness verdict() const;
  // The obstacle, or else why it is unknown; otherwise empty.
  std::string reason() const;
  // What made it different, in a sentence; empty if it is not.
  std::string why_different() const;
};

// As `shakedown diff --json` prints it.
Json comparison_json(const Comparison& comparison);

}  // namespace shakedown
