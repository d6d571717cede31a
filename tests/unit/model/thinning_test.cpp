#include "model/thinning.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace shakedown {
namespace {

std::vector<Point> noisy_curve(size_t count, std::mt19937& random) {
  std::vector<Point> points(count);
  for (size_t i = 0; i < count; ++i)
    points[i] = {static_cast<int64_t>(i), 1 + static_cast<double>(random() % 100) / 100};
  return points;
}

TEST(ThinningTest, NoSpikeDipOrBreakIsLost) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<Point> points = noisy_curve(3 + random() % 5000, random);
    const size_t place = random() % (points.size() - 2);
    points[place].value = 9;
    points[place + 1].value = NAN;
    points[place + 2].value = -9;
    const size_t most = 5 + random() % 300;
    const std::vector<Point> few = thinned(points, most, &Point::value);
    ASSERT_LE(few.size(), most);
    const auto last = points.back().step;
    const std::vector<Point> peaks = sample_evenly(points);
    for (const std::vector<Point>& kept : {few, with_peaks(points, peaks)}) {
      ASSERT_TRUE(std::ranges::is_sorted(kept, {}, &Point::step));
      for (const int64_t step : {size_t{0}, place, place + 1, place + 2, static_cast<size_t>(last)})
        ASSERT_EQ(std::ranges::count(kept, step, &Point::step), 1) << step;
    }
  }
}

TEST(ThinningTest, TheSampleIsEvenWhateverThePeaks) {
  std::mt19937 random(2);
  std::vector<Point> points = noisy_curve(9991, random);
  points[15].value = 1000;
  sample_evenly(points);
  ASSERT_EQ(points.size(), 1000U);
  for (size_t i = 0; i < points.size(); ++i) ASSERT_EQ(points[i].step, static_cast<int64_t>(10 * i));
}

}  // namespace
}  // namespace shakedown
