#include "model/comparison/comparison.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/metric_kinds.h"

namespace shakedown {

Sameness verdict_on(const std::vector<SpeedChange>& speed) {
  Sameness verdict = Sameness::unknown;
  for (const SpeedChange& change : speed) {
    const JudgedMetric* metric = judged_metric(change.metric);
    if (metric == nullptr || metric->speed != JudgedMetric::Speed::pace) continue;
    if (change.finding == SpeedChange::Finding::worse) return Sameness::different;
    if (change.finding != SpeedChange::Finding::too_few_runs) verdict = Sameness::same;
  }
  return verdict;
}

Sameness Comparison::verdict() const {
  Sameness whole = obstacle.empty() && (hlo || loss) ? Sameness::same : Sameness::unknown;
  if (hlo) whole = worse(whole, hlo->verdict);
  if (loss) whole = worse(whole, loss->verdict);
  if (resume) whole = worse(whole, resume->verdict);
  return verdict_on(speed) == Sameness::different ? Sameness::different : whole;
}

std::string Comparison::reason() const {
  if (!obstacle.empty() || verdict() != Sameness::unknown) return obstacle;
  const auto has_pair = [](const ComparedProgram& program) {
    return !program.names[0].empty() && !program.names[1].empty();
  };
  if (!(hlo && std::ranges::any_of(hlo->programs, has_pair)) && !(loss && loss->steps_compared > 0)) {
    return fmt::format("the sides have no program or loss in common: before holds {}; after holds {}", contents[0],
                       contents[1]);
  }
  if (hlo && hlo->verdict == Sameness::unknown) return hlo->reason;
  return loss && loss->verdict == Sameness::unknown ? loss->reason : resume->reason;
}

}  // namespace shakedown
