// What `shakedown metrics` prints: a table, JSON or CSV.
#pragma once

#include <string>

#include "model/measurements.h"
#include "report/terminal.h"

namespace shakedown::report {

// With `points`, each also gives every point.
std::string metrics_table(const Measurements& measured, bool points, const Terminal& terminal);
// As text, since a tree of millions of points would not fit in memory.
std::string metrics_json(const Measurements& measured, bool points);
std::string metrics_csv(const Measurements& measured, bool points);

}  // namespace shakedown::report
