// Metrics that are worked out from others: numbers, names, + - * / and parentheses.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/measurements.h"

namespace shakedown {

// The metrics that it names; nothing if it is no formula.
std::optional<std::vector<std::string>> names_in_formula(std::string_view formula);

// From the metrics as they were read, once for each training and row of those. One that lacks a part is not made.
void add_formula_metrics(const std::map<std::string, MetricRule>& rules, Measurements& measured);

}  // namespace shakedown
