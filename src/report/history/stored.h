// FORWARD (reports): the whole file
#pragma once

#include "judge/history/change_points.h"
#include "model/metric_kinds.h"
#include "report/history/series.h"
#if __has_include("store/history/history.h")
#include "store/history/history.h"
#endif

namespace shakedown::report {
using shakedown::direction_of;
using shakedown::stored_series;
}  // namespace shakedown::report
