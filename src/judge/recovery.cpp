#include "judge/recovery.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "judge/diff/training.h"

namespace shakedown::judge {
namespace {

// The largest change from one logged step to the next, over the few before `end`.
double recent_change(const Curve& losses, size_t end) {
  constexpr size_t kRecentSteps = 8;
  double largest = 0;
  for (size_t i = std::max(end, kRecentSteps + 1) - kRecentSteps; i < end; ++i) {
    largest = std::max(largest, std::abs(losses[i].value - losses[i - 1].value));
  }
  return largest;
}

std::string fault_in(const Curve& before, const Curve& after) {
  constexpr double kRounding = 1e-3;
  constexpr double kMostChanges = 2;
  if (before.empty() || after.empty()) return "Both attempts must log a loss, so that it can be seen to carry on.";
  const Point first = after.front();
  if (first.step <= before.front().step)
    return fmt::format("It started over from step {} instead of from a checkpoint.", first.step);
  const int64_t stride = after.size() > 1 ? after[1].step - first.step : 1;
  // A checkpoint may be written just before the step's line would have been.
  if (first.step > before.back().step + 2 * stride) {
    return fmt::format("It was interrupted at step {}, but went on from step {}.", before.back().step, first.step);
  }
  // The same step where that was logged, or else the last before it.
  const auto end = static_cast<size_t>(std::ranges::upper_bound(before, first.step, {}, &Point::step) - before.begin());
  const double expected = before[end - 1].value;
  const double limit = kMostChanges * recent_change(before, std::min(before.size(), std::max<size_t>(end, 2))) +
                       kRounding * std::abs(expected);
  if (std::abs(first.value - expected) <= limit) return "";
  return fmt::format(
      "It went on from step {}, but the loss jumped from {} to {}, so the checkpoint was not restored whole.",
      first.step, format_number(expected), format_number(first.value));
}

}  // namespace

std::optional<Failure> judge_recovery(const Measurements& interrupted, const Measurements& later) {
  const std::string fault = fault_in(curve_named(interrupted.metrics, "loss"), curve_named(later.metrics, "loss"));
  if (fault.empty()) return std::nullopt;
  return Failure{.cause = Cause::expectation,
                 .hint = "The job did not recover from its `interrupt`. " + fault,
                 .evidence = {later.first_step ? later.first_step->citation : Citation{"", 0, fault}}};
}

}  // namespace shakedown::judge
