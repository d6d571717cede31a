// Short ways to write logs and to look at what was measured.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "evidence/metrics/collector.h"
#include "support/support.h"

namespace shakedown::evidence::metrics_test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

inline std::string step_line(int64_t step, double loss, double seconds = 1) {
  return fmt::format("completed step: {}, seconds: {:.3f}, loss: {:.3f}\n", step, seconds, loss);
}

inline std::string step_lines(int64_t first, int64_t last, double loss, double seconds = 1) {
  std::string log;
  for (int64_t step = first; step <= last; ++step) log += step_line(step, loss, seconds);
  return log;
}

// One log a host.
inline Measurements measured(const std::vector<std::string>& logs, const MetricOptions& options = {}) {
  MetricCollector collector(options);
  for (int host = 0; const std::string& log : logs) {
    collector.feed(host, fmt::format("host-{}.log", host), log);
    ++host;
  }
  return collector.finish();
}

inline std::vector<std::string> told_of(const Measurements& result) {
  return with_doubts(result.warnings, result.doubts);
}

inline Metric metric_in(const Measurements& measurements, const std::string& name) {
  const auto found = std::ranges::find(measurements.metrics, name, &Metric::name);
  return found == measurements.metrics.end() ? Metric() : *found;
}

// As "step=value step=value".
inline std::string points_in(const Measurements& measurements, const std::string& name) {
  std::string text;
  for (const Point& point : metric_in(measurements, name).points) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", point.step, point.value);
  }
  return text;
}

inline std::vector<int64_t> steps_in(const Measurements& measurements) {
  std::vector<int64_t> steps(measurements.trainings.size());
  std::ranges::transform(measurements.trainings, steps.begin(), &Training::steps);
  return steps;
}

}  // namespace shakedown::evidence::metrics_test
