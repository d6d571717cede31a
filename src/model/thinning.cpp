#include "model/thinning.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <optional>

namespace shakedown {

std::vector<size_t> telling_places(size_t count, size_t most, const std::function<double(size_t)>& value_at) {
  if (count <= most) {
    std::vector<size_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  const size_t stretches = (most - 2) / 3;
  const size_t between = count - 2;
  std::vector<size_t> kept = {0, count - 1};
  for (size_t stretch = 0; stretch < stretches; ++stretch) {
    std::optional<size_t> lowest;
    std::optional<size_t> highest;
    std::optional<size_t> broken;
    for (size_t i = 1 + stretch * between / stretches; i < 1 + (stretch + 1) * between / stretches; ++i) {
      const double value = value_at(i);
      if (!std::isfinite(value)) {
        broken = broken.value_or(i);
        continue;
      }
      if (!lowest || value < value_at(*lowest)) lowest = i;
      if (!highest || value > value_at(*highest)) highest = i;
    }
    for (const auto& place : {lowest, highest, broken}) {
      if (place) kept.push_back(*place);
    }
  }
  std::ranges::sort(kept);
  kept.erase(std::ranges::unique(kept).begin(), kept.end());
  return kept;
}

std::vector<Point> sample_evenly(std::vector<Point>& points) {
  constexpr size_t kMostPoints = 1000;
  constexpr size_t kMostPeaks = 500;
  if (points.size() <= kMostPoints) return {};
  std::vector<Point> sample(kMostPoints);
  for (size_t i = 0; i < kMostPoints; ++i) sample[i] = points[i * (points.size() - 1) / (kMostPoints - 1)];
  std::vector<Point> peaks;
  std::ranges::set_difference(thinned(points, kMostPeaks, &Point::value), sample, std::back_inserter(peaks), {},
                              &Point::step, &Point::step);
  points = std::move(sample);
  return peaks;
}

std::vector<Point> with_peaks(const std::vector<Point>& sample, const std::vector<Point>& peaks) {
  std::vector<Point> all(sample.size() + peaks.size());
  std::ranges::merge(sample, peaks, all.begin(), {}, &Point::step, &Point::step);
  return all;
}

}  // namespace shakedown
