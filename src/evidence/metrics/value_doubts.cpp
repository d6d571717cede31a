#include "evidence/metrics/value_doubts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "evidence/metrics/host_loss.h"
#include "model/metric_kinds.h"

namespace shakedown::evidence {
namespace {

// A model that learns one batch by heart ends with a loss that is logged as 0.000.
bool fell_to_zero(const Metric& metric) {
  constexpr double kNearZero = 0.05;
  constexpr double kNearThat = 1;
  const auto last =
      std::find_if(metric.points.rbegin(), metric.points.rend(), [](const Point& point) { return point.value != 0; });
  if (!contains(metric_kind(metric.name), "loss") || last == metric.points.rend()) return false;
  return std::abs(last->value) <= kNearZero &&
         (last + 1 == metric.points.rend() || std::abs((last + 1)->value) <= kNearThat);
}

}  // namespace

void doubt_value(const Metric& metric, std::span<const Point> each_bound, std::span<const SourceValue> sources,
                 const MetricOptions& options, Doubts& doubts) {
  const auto bounds = bounds_on(metric.name, options.expect, options.rules);
  const auto breaks_a_bound = [&](double value) {
    return std::ranges::any_of(bounds, [&](const auto& entry) { return entry.second.is_broken_by(value); });
  };
  const Stakes bound_check = bounds.empty() ? Stakes() : Stakes{.metrics = {std::string(metric_kind(metric.name))}};
  const Citation& place = metric.source;
  if (is_too_good(metric.name, metric.better, metric.value) && !fell_to_zero(metric)) {
    doubts.push_back(doubt_at(DoubtKind::implausible_value, place.file, place.line,
                              fmt::format("{} is {}, which is more likely a broken measurement than a result",
                                          metric.name, format_number(metric.value)),
                              bound_check));
  }
  if (!std::isfinite(metric.value) && metric.name.ends_with("_loss")) {
    doubts.push_back(doubt_at(DoubtKind::implausible_value, place.file, place.line,
                              fmt::format("{} is {}", metric.name, format_number(metric.value)),
                              metric.name == "train_loss" ? Stakes{.metrics = {"loss"}} : Stakes()));
  }
  if (bounds.empty() || breaks_a_bound(metric.value)) return;

  const bool by_last = metric.aggregate == Aggregate::last;
  for (const SourceValue& source : sources) {
    const double value = by_last ? source.last : source.median;
    const bool ends_sooner = source.last_step && *source.last_step < metric.points.back().step;
    if (sources.size() < 2 || ends_sooner || (!by_last && metric.aggregate != Aggregate::median)) continue;
    if (!breaks_a_bound(value) || same_but_for_rounding(metric.value, value)) continue;
    // A source's median takes in the warm-up.
    if (!by_last && !breaks_a_bound(source.last)) continue;
    doubts.push_back(doubt_at(DoubtKind::disagreement, source.last_row.file, source.last_row.line,
                              fmt::format("{} is {} here, which breaks its bound, but {} in {}", metric.name,
                                          format_number(value), format_number(metric.value), place.file),
                              // A line with no step may sum up the training, as a mean loss does.
                              source.last_step || !by_last ? bound_check : Stakes()));
  }
  const auto is_stray = [&](const Point& point) { return breaks_a_bound(point.value); };
  if (const auto stray = std::ranges::find_if(each_bound, is_stray); stray != each_bound.end()) {
    doubts.push_back(doubt_at(
        DoubtKind::stray_point, place.file, 0,
        fmt::format("{} holds its bound by its {}, but {} of its {} points do not, the first being {} at {}; set its "
                    "`aggregate` or `warmup` to say what counts",
                    metric.name, by_last ? "last point" : "median", std::ranges::count_if(each_bound, is_stray),
                    each_bound.size(), format_number(stray->value), stray->step)));
  }
}

}  // namespace shakedown::evidence
