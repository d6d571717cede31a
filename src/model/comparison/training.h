// What is found by comparing how two sides trained: the loss, the speed, and a resumed run.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/measurements.h"
#include "model/verdict.h"

namespace shakedown {

inline constexpr double kDefaultLossTolerance = 1e-4;
inline constexpr size_t kLeastRunsForSpeed = 3;
inline constexpr size_t kMostRunsForSpeed = 8;  // up to which `run --against` adds runs by itself

using Curve = std::vector<Point>;

struct LossComparison {
  Sameness verdict = Sameness::unknown;  // same: bit-identical as logged; equivalent: within the tolerance
  std::string reason;
  std::string metric = "loss";
  double tolerance = 0;
  std::optional<int64_t> first_step;  // at which the curves part by more than the tolerance
  size_t steps_compared = 0;
  double largest_difference = 0;  // relative
  std::array<Curve, 2> curves;
};

struct SpeedChange {
  enum class Finding { too_few_runs, no_change, better, worse, too_wide };

  std::string metric;
  std::array<double, 2> values = {0, 0};  // the geometric means of the runs
  std::array<size_t, 2> runs = {0, 0};
  double change = 0;                              // relative
  std::optional<std::array<double, 2>> interval;  // of the change, at 99%
  Finding finding = Finding::too_few_runs;
  bool counts = false;     // for the verdict; others are only shown
  bool undecided = false;  // it may be far worse, and the runs do not say
  bool unsettled = false;  // it may be worse, and more runs would tell
  Better better = Better::unknown;
};
constexpr auto words_of(SpeedChange::Finding) {
  return enum_words("too few runs to say", "no clear change", "better", "worse", "too wide to decide");
}

// Different if the steps became clearly slower, and unknown if the runs are too few or too far apart to say.
Sameness verdict_on(const std::vector<SpeedChange>& speed);

// One metric, held to the `max_change` of a test's `compare`.
struct AllowanceCheck {
  std::string metric;
  double allowed = 0;                    // a share of before's value
  Sameness verdict = Sameness::unknown;  // same: within the allowance, or better
  std::string reason;
  std::array<double, 2> values = {0, 0};  // the means of the runs
  double change = 0;                      // relative
  bool unsettled = false;                 // more runs would tell
};

struct ResumeCheck {
  Sameness verdict = Sameness::unknown;  // same: it went on from the next step, and so did the loss
  std::string reason;
  Curve saved;  // the loss of the run that wrote the checkpoint
  Curve resumed;
};

}  // namespace shakedown
