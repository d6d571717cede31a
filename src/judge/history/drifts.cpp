// Tells a drift from the staircase of levels that is found along it. docs/statistics.md gives the method.
#include <algorithm>
#include <array>
#include <cmath>

#include "judge/history/change_points.h"
#include "judge/history/robust.h"

namespace shakedown::judge {
namespace {

constexpr size_t kLeastRunsBeside = 3;
constexpr double kWildSigmas = 4;
// Twice the log-likelihood that two steps must gain over a slope: 2 for each of their three further parameters.
constexpr double kStepsHandicap = 6;

struct StairRun {
  double place = 0;
  double value = 0;
  double residual = 0;  // from its own stair
};

// The finite values of three neighbouring stairs, without outliers.
std::vector<StairRun> runs_on_stairs(std::span<const double> values, const std::array<size_t, 4>& edges) {
  std::vector<StairRun> runs;
  std::vector<double> residuals;
  for (size_t stair = 0; stair < 3; ++stair) {
    std::vector<double> own(values.begin() + edges[stair], values.begin() + edges[stair + 1]);
    std::erase_if(own, [](double value) { return !std::isfinite(value); });
    const double level = robust::median(own);
    for (size_t at = edges[stair]; at < edges[stair + 1]; ++at) {
      if (!std::isfinite(values[at])) continue;
      runs.push_back({static_cast<double>(at), values[at], values[at] - level});
      residuals.push_back(runs.back().residual);
    }
  }
  const double limit = kWildSigmas * robust::scale(residuals);
  std::erase_if(runs, [&](const StairRun& run) { return std::abs(run.residual) > limit; });
  return runs;
}

double squares_about_a_line(std::span<const StairRun> runs) {
  double mean_place = 0, mean_value = 0;
  for (const StairRun& run : runs) {
    mean_place += run.place / runs.size();
    mean_value += run.value / runs.size();
  }
  double places = 0, products = 0, squares = 0;
  for (const StairRun& run : runs) {
    places += (run.place - mean_place) * (run.place - mean_place);
    products += (run.place - mean_place) * (run.value - mean_value);
    squares += (run.value - mean_value) * (run.value - mean_value);
  }
  return squares - products * products / places;
}

// Whether the level between steps `second - 1` and `second`, and as many runs on each side of it, lie on a slope.
bool is_on_a_slope(std::span<const double> values, std::span<const ChangePoint> steps, size_t second) {
  const ChangePoint& from = steps[second - 1];
  const ChangePoint& to = steps[second];
  if ((from.after > from.before) != (to.after > to.before)) return false;
  const size_t beside = std::max(to.index - from.index, kLeastRunsBeside);
  const size_t begin = second > 1 ? steps[second - 2].index : 0;
  const size_t end = second + 1 < steps.size() ? steps[second + 1].index : values.size();
  const std::vector<StairRun> runs = runs_on_stairs(values, {from.index - std::min(beside, from.index - begin),
                                                             from.index, to.index, std::min(end, to.index + beside)});
  double about_stairs = 0;
  for (const StairRun& run : runs) about_stairs += run.residual * run.residual;
  return about_stairs > 0 && squares_about_a_line(runs) < about_stairs * std::exp(kStepsHandicap / runs.size());
}

}  // namespace

std::vector<ChangePoint> join_drifts(std::span<const double> values, std::span<const ChangePoint> steps) {
  std::vector<ChangePoint> changes;
  for (size_t i = 0; i < steps.size(); ++i) {
    if (i == 0 || !is_on_a_slope(values, steps, i)) {
      changes.push_back(steps[i]);
      continue;
    }
    changes.back().after = steps[i].after;
    changes.back().until = steps[i].index;
  }
  return changes;
}

}  // namespace shakedown::judge
