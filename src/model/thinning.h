// Fewer points of a curve, to store or to draw, with no spike lost.
#pragma once

#include <functional>
#include <vector>

#include "model/measurements.h"

namespace shakedown {

// Which of `count` values to keep, in order, and at most `most`, which is 5 or more: the first and the last, and of
// each stretch between them the lowest, the highest and the first that is not finite.
std::vector<size_t> telling_places(size_t count, size_t most, const std::function<double(size_t)>& value_at);

template <typename Item>
std::vector<Item> thinned(const std::vector<Item>& items, size_t most, double Item::* value) {
  const std::vector<size_t> places = telling_places(items.size(), most, [&](size_t i) { return items[i].*value; });
  std::vector<Item> kept;
  kept.reserve(places.size());
  for (const size_t place : places) kept.push_back(items[place]);
  return kept;
}

// Leaves an even sample of `points`, and returns the telling ones that it misses.
std::vector<Point> sample_evenly(std::vector<Point>& points);
std::vector<Point> with_peaks(const std::vector<Point>& sample, const std::vector<Point>& peaks);

}  // namespace shakedown
