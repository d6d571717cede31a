// A metric's levels with their noise, and the limit that its next run will be held to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/series.h"
#include "store/store.h"

namespace shakedown::app {

struct Level {
  size_t first = 0;  // of the series' points
  size_t last = 0;
  double value = 0;
  std::optional<double> reach;  // of the noise, to either side; nothing with too few runs
};

// Finds the series' changes, and returns the levels between them.
std::vector<Level> find_levels(MetricSeries& series);

struct NextLimit {
  double baseline = 0;
  double limit = 0;
  size_t runs = 0;  // behind the baseline
};

// For a job like `latest`. Nothing if the metric would not be judged.
std::optional<NextLimit> next_limit(store::Store& store, JobRecord latest, const std::string& metric);

}  // namespace shakedown::app
