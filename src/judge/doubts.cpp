#include "judge/doubts.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/metric_kinds.h"

namespace shakedown::judge {

bool bears_on(const Doubt& doubt, const Checks& checks) {
  const auto is_checked = [&](const std::string& metric) {
    const auto is_bound = [&](const auto& expectation) { return metric_kind(expectation.first) == metric; };
    return metric == "loss" || std::ranges::any_of(checks.expect, is_bound);
  };
  const Stakes& stakes = doubt.stakes;
  return stakes.anything || (stakes.steps && checks.steps) || std::ranges::any_of(stakes.metrics, is_checked);
}

std::optional<Failure> judge_doubts(const Doubts& doubts, const Checks& checks) {
  constexpr size_t kMostCitedDoubts = 5;
  Failure failure{.cause = Cause::doubt};
  for (const bool bearing : {true, false}) {
    for (const Doubt& doubt : doubts) {
      if (checks.allows(doubt) || bears_on(doubt, checks) != bearing || (!bearing && !checks.strict)) continue;
      if (failure.evidence.empty()) {
        failure.hint = fmt::format("{} If the test expects it, add `allow: [{}]`.",
                                   bearing ? "A check rests on evidence that is in doubt, so it did not hold."
                                           : "Some evidence is in doubt, and the test is `strict`.",
                                   name_of(doubt.kind));
      }
      if (failure.evidence.size() < kMostCitedDoubts) failure.evidence.push_back(citation_of(doubt));
    }
  }
  return failure.evidence.empty() ? std::nullopt : std::optional(failure);
}

}  // namespace shakedown::judge
