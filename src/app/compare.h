// Compares two sides: jobs, or what another launcher left behind.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/comparison/comparison.h"
#include "model/records.h"

namespace shakedown::app {

// A file or a folder, or else one job for each run of that side.
struct Side {
  std::string name;  // the path, or what to call the jobs
  std::vector<JobRecord> jobs;
};

// How to read the metrics of a side that is no job; a job has its own rules.
struct MetricReading {
  int warmup = 0;
  std::optional<std::string> loss_pattern;
};

// Rejects options that make no sense.
void check_comparison_options(const ComparisonOptions& options);
Comparison compare(const std::array<Side, 2>& sides, const ComparisonOptions& options = {},
                   const MetricReading& reading = {});

}  // namespace shakedown::app
