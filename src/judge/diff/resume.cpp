// Checks that the new code went on from the old side's checkpoint.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "judge/diff/training.h"
#include "judge/history/robust.h"

namespace shakedown::judge {

ResumeCheck check_resume(const RunMetrics& saved, const RunMetrics& resumed, const std::string& failure) {
  constexpr size_t kRecentSteps = 8;
  constexpr double kMostUsualChanges = 4;
  ResumeCheck check{.saved = curve_named(saved, "loss"), .resumed = curve_named(resumed, "loss")};
  const auto conclude = [&](Sameness verdict, std::string reason) {
    check.verdict = verdict;
    check.reason = std::move(reason);
    return check;
  };
  if (!failure.empty()) return conclude(Sameness::different, "the new code failed on the old checkpoint: " + failure);
  if (check.saved.size() < 3)
    return conclude(Sameness::unknown, "the old side logged fewer than 3 losses, too few to go on from");
  if (check.resumed.empty()) return conclude(Sameness::unknown, "the resumed run logged no loss");

  const Point last = check.saved.back();
  const Point first = check.resumed.front();
  // A workload may log only every so many steps.
  const int64_t stride = last.step - check.saved[check.saved.size() - 2].step;
  const int64_t usual_stride = check.resumed.size() > 2 ? check.resumed[2].step - check.resumed[1].step : 1;
  if (first.step <= last.step || first.step > last.step + std::max(stride, usual_stride)) {
    return conclude(
        Sameness::different,
        fmt::format("the old side ended at step {}, but the new code started at step {}", last.step, first.step));
  }
  std::vector<double> recent;
  for (size_t i = check.saved.size() - std::min(check.saved.size(), kRecentSteps + 1); i < check.saved.size(); ++i)
    recent.push_back(check.saved[i].value);
  const double usual_change = robust::trimmed_rms(robust::differences(recent), INFINITY);
  const double limit = kMostUsualChanges * usual_change + kDefaultLossTolerance * std::abs(last.value);
  const std::string losses = fmt::format("{} to {}", format_number(last.value), format_number(first.value));
  if (!(std::abs(first.value - last.value) <= limit)) {
    return conclude(
        Sameness::different,
        fmt::format("it resumed at step {}, but the loss jumped from {}, where a step changes it by about {}",
                    first.step, losses, format_number(usual_change)));
  }
  return conclude(Sameness::same, fmt::format("resumed at step {} and ran to step {}; the loss carried on from {}",
                                              first.step, check.resumed.back().step, losses));
}

}  // namespace shakedown::judge
