// Which of a line's dimensions tell its result row from the others.
#pragma once

#include <span>
#include <string>

namespace shakedown::evidence {

struct MetricOptions;

struct Dimension {
  std::string name;
  std::string value;
};

// Whether the suite's `dimensions`, or a key of its `expect`, names it.
bool is_named_by_suite(const std::string& dimension, const MetricOptions& options);

// "[op=all_gather,size=1024]", to follow a metric's name; empty if no dimension counts. On a point of a curve, a
// number is more likely a further measurement, and counts only if the suite says so.
std::string row_suffix(std::span<const Dimension> dimensions, bool is_curve, const MetricOptions& options);

}  // namespace shakedown::evidence
