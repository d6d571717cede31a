#include "model/comparison/comparison.h"

#include <fmt/core.h>

#include <algorithm>

namespace shakedown {
namespace {

std::string why_undecided(const SpeedChange& change) {
  const std::string moved = fmt::format("{} changed by {:+.0f}%", change.metric, 100 * change.change);
  if (!change.interval) {
    return fmt::format("{}, and it takes {} runs of each side to tell whether that is noise", moved,
                       kLeastRunsForSpeed);
  }
  if (change.finding != SpeedChange::Finding::too_wide)
    return moved + ", and no `better` in the suite's `metrics` says whether that is good";
  return fmt::format("{}, and its interval of {:+.0f}% to {:+.0f}% is too wide to decide", moved,
                     100 * (*change.interval)[0], 100 * (*change.interval)[1]);
}

}  // namespace

Sameness verdict_on(const std::vector<SpeedChange>& speed) {
  Sameness verdict = Sameness::unknown;
  for (const SpeedChange& change : speed) {
    if (!change.counts) continue;
    if (change.finding == SpeedChange::Finding::worse) return Sameness::different;
    if (change.finding != SpeedChange::Finding::too_few_runs) verdict = Sameness::same;
  }
  return std::ranges::any_of(speed, &SpeedChange::undecided) ? Sameness::unknown : verdict;
}

Sameness Comparison::verdict() const {
  const bool is_open = !obstacle.empty() || std::ranges::any_of(doubts, &ComparedDoubt::bears) ||
                       std::ranges::any_of(speed, &SpeedChange::undecided);
  Sameness whole = !is_open && (hlo || loss) ? Sameness::same : Sameness::unknown;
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
  const auto doubt = std::ranges::find_if(doubts, &ComparedDoubt::bears);
  // The doubt often says why the curves fall short.
  if (loss && loss->verdict == Sameness::unknown)
    return loss->reason + (doubt == doubts.end() ? "" : "; " + doubt->doubt.text);
  if (resume && resume->verdict == Sameness::unknown) return resume->reason;
  if (doubt != doubts.end())
    return fmt::format("a doubt ({}) may hide a difference: {}", name_of(doubt->doubt.kind), doubt->doubt.text);
  const auto change = std::ranges::find_if(speed, &SpeedChange::undecided);
  return change == speed.end() ? "" : why_undecided(*change);
}

}  // namespace shakedown
