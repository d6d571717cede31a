#include "evidence/metrics/metric_merger.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/text.h"
#include "evidence/metrics/aggregate.h"
#include "evidence/metrics/host_loss.h"
#include "model/metric_kinds.h"

namespace shakedown::evidence {
namespace {

// Where both have a step, the first's point stands, unless the second outranks it or only has more digits.
std::vector<Point> union_by_step(const std::vector<Point>& first, const std::vector<Point>& second, bool outranks) {
  std::vector<Point> points;
  auto other = second.begin();
  for (const Point& point : first) {
    while (other != second.end() && other->step < point.step) points.push_back(*other++);
    const bool shared = other != second.end() && other->step == point.step;
    points.push_back(shared && (outranks || same_but_for_rounding(point.value, other->value)) ? *other : point);
    other += shared;
  }
  points.insert(points.end(), other, second.end());
  return points;
}

std::optional<std::pair<Point, Point>> at_last_shared_step(std::span<const Point> first,
                                                           std::span<const Point> second) {
  while (!first.empty() && !second.empty()) {
    if (first.back().step == second.back().step) return std::pair(first.back(), second.back());
    std::span<const Point>& longer = first.back().step > second.back().step ? first : second;
    longer = longer.first(longer.size() - 1);
  }
  return std::nullopt;
}

// What thinning must not lose: the last point and the extremes.
void restore_point(std::vector<Point>& points, const Sample& sample, int64_t& left_out) {
  const auto place = std::ranges::lower_bound(points, sample.step, {}, &Point::step);
  if (place != points.end() && place->step == sample.step) return;
  points.insert(place, {sample.step, sample.value});
  left_out -= left_out > 0;
}

// Ranks' own losses differ somewhat, and slow hosts have a warning of their own.
bool are_far_apart(double one, double other, const MetricTraits& metric) {
  const MetricRole role = metric.role;
  if (metric.better == Better::unknown || role == MetricRole::step_time || role == MetricRole::speed) return false;
  const auto [low, high] = std::minmax(one, other);
  return low > 0 && high > 2 * low && (role != MetricRole::loss || high > low + 1);
}

int64_t last_step_of(const TrainingTrack& training, const Tracks& tracks) {
  int64_t step = 0;
  for (const auto& track : training.metrics) {
    if (!track || !track->newest) continue;
    const Sample& last = *track->newest;
    step = std::max(step, tracks.writers[last.writer].only_counts ? track->places.line_of(last.step) : last.step);
  }
  return step;
}

// The suite's entry for "step_time#2", or else for "step_time".
MetricRule rule_for(const MetricOptions& options, const std::string& name, const std::string& base) {
  MetricRule rule;
  for (const std::string* key : {&base, &name}) {
    const auto found = options.rules.find(*key);
    if (found == options.rules.end()) continue;
    if (found->second.better != Better::unknown) rule.better = found->second.better;
    if (found->second.aggregate != Aggregate::unknown) rule.aggregate = found->second.aggregate;
  }
  return rule;
}

std::span<const Point> after_warmup(const MergedMetric& merged, int warmup, std::vector<std::string>& warnings) {
  const std::span<const Point> points = merged.metric.points;
  if (!merged.warmup_start) return points;
  const auto start = std::ranges::lower_bound(points, *merged.warmup_start + warmup, {}, &Point::step);
  if (start != points.end()) return {start, points.end()};
  // A line that a job prints once or twice is a result, not a step.
  if (merged.counted) return points;
  if (is_per_step(metric_kind(merged.metric.name))) {
    warnings.push_back(fmt::format("{} has no point after the warm-up of {}; its value is its last point",
                                   merged.metric.name, count_of(warmup, "step")));
  }
  return points.last(1);
}

// `base` is its name without "#2" and without a row's dimensions. It must have a point.
Metric with_value(MergedMetric merged, const std::string& base, const MetricOptions& options,
                  std::vector<std::string>& warnings, Doubts& doubts) {
  Metric& metric = merged.metric;
  const MetricRule rule = rule_for(options, metric.name, base);
  metric.better = rule.better == Better::unknown ? better_for(base) : rule.better;
  metric.count = static_cast<int64_t>(metric.points.size()) + merged.left_out;
  if (merged.summary && rule.aggregate == Aggregate::unknown) {
    metric.aggregate = Aggregate::summary;
    metric.value = *merged.summary;
    metric.source = merged.summary_source;
    return std::move(metric);
  }
  const bool level = is_level(base) || base == "peak_memory";
  metric.aggregate = rule.aggregate != Aggregate::unknown ? rule.aggregate
                     : base == "peak_memory"              ? Aggregate::max
                     : level                              ? Aggregate::last
                                                          : Aggregate::median;
  const bool whole = level || metric.aggregate == Aggregate::last;
  const std::span<const Point> counted = whole ? metric.points : after_warmup(merged, options.warmup, warnings);
  metric.value = aggregate_points(metric.aggregate, counted);
  const bool each_should_hold =
      rule.aggregate == Aggregate::unknown && merged.axis != Axis::size && (!level || merged.axis == Axis::run);
  doubt_value(metric, each_should_hold ? counted : std::span<const Point>(), merged.sources, options, doubts);
  return std::move(metric);
}

}  // namespace

bool MetricMerger::Key::operator<(const Key& other) const {
  if (std::tie(training, display_order) == std::tie(other.training, other.display_order))
    return natural_less(name, other.name);
  return std::tie(training, display_order) < std::tie(other.training, other.display_order);
}

MetricMerger::MetricMerger(const Tracks& tracks, const MetricOptions& options, Measurements& result)
    : tracks_(tracks), options_(options), warnings_(result.warnings), doubts_(result.doubts) {
  for (const MetricTraits& metric : tracks.metrics.all()) {
    if (metric.from_suite) replaced_by_suite_.insert(metric.name);
  }
  for (const auto& trainings : tracks.trainings) {
    for (const TrainingTrack& training : trainings) {
      for (MetricId id = 0; id < training.metrics.size(); ++id) {
        if (training.metrics[id] && !tracks.metrics[id].fallback) need_no_fallback_.insert(tracks.metrics[id].name);
      }
    }
  }
}

std::vector<Point> MetricMerger::take_points(MetricTrack& track, uint32_t training, int64_t& left_out) const {
  const auto stands = [&](const Sample& sample) {
    return !tracks_.writers[sample.writer].cursor.withdrew(training, sample);
  };
  std::vector<Point> points;
  points.reserve(track.series.size() + 3);
  track.series.drain([&](const Sample& sample) {
    if (stands(sample)) points.emplace_back(sample.step, sample.value);
  });
  left_out = track.series.left_out();
  if (left_out == 0) return points;
  for (const auto& sample : {track.newest, track.series.lowest_left_out(), track.series.highest_left_out()}) {
    if (sample && stands(*sample)) restore_point(points, *sample, left_out);
  }
  return points;
}

void MetricMerger::merge_track(MergedMetric& into, MetricId id, const TrainingTrack& training, uint32_t index) {
  MetricTrack& track = *training.metrics[id];
  if (track.summary && !into.summary) {
    into.summary = track.summary;
    into.summary_source = tracks_.cite(track.summary_row);
  }
  int64_t left_out = 0;
  std::vector<Point> points = take_points(track, index, left_out);
  if (points.empty()) return;
  const Writer& writer = tracks_.writers[track.newest->writer];
  if (writer.only_counts) {
    for (Point& point : points) point.step = track.places.line_of(point.step);
  }
  std::vector<Point>& present = into.metric.points;
  if (!bounds_on(into.metric.name, options_.expect, options_.rules).empty()) {
    into.sources.push_back({tracks_.cite(track.newest_row),
                            writer.counted ? std::nullopt : std::optional(points.back().step), points.back().value,
                            aggregate_points(Aggregate::median, points)});
  }
  // Line counts and steps do not line up, and nor do two thinned series.
  if (!present.empty() && !into.counted && (writer.counted || left_out > 0)) return;
  if (into.counted != writer.counted || into.left_out > 0) present.clear();
  const bool outranks = !writer.counted && is_far_worse(points, track, into.metric, id);
  if (present.empty() || points.back().step + (outranks ? 1 : 0) > present.back().step) {
    into.metric.source = tracks_.cite(track.newest_row);
    if (into.metric.source.line == 0) {
      into.metric.source.text = printable_line(
          fmt::format("{} is {} at step {}", into.metric.name, format_number(points.back().value), points.back().step));
    }
  }
  if (writer.info.axis == Axis::step) {
    const int64_t first = writer.counted ? 0 : training.first_step.value_or(points[0].step);
    into.warmup_start = std::min(present.empty() ? first : into.warmup_start.value_or(first), first);
  }
  into.counted = writer.counted;
  into.axis = writer.info.axis;
  into.left_out = left_out;
  present = present.empty() ? std::move(points) : union_by_step(present, points, outranks);
}

// Whether a further source's points end far worse than those at hand. Warns if they end far apart either way.
bool MetricMerger::is_far_worse(std::span<const Point> points, const MetricTrack& track, const Metric& present,
                                MetricId id) {
  const auto shared = at_last_shared_step(present.points, points);
  if (!shared) return false;
  const auto [theirs, ours] = *shared;
  if (same_but_for_rounding(theirs.value, ours.value) || !are_far_apart(theirs.value, ours.value, tracks_.metrics[id]))
    return false;
  warnings_.push_back(fmt::format("files disagree on {}: at step {} it is {} in {} and {} in {}; the worse counts",
                                  present.name, ours.step, format_number(theirs.value), present.source.file,
                                  format_number(ours.value), tracks_.cite(track.newest_row).file));
  return tracks_.metrics[id].is_worse(ours.value, theirs.value);
}

void MetricMerger::warn_of_disagreement(const MetricTrack& track, MetricId id, const std::string& name) {
  if (!track.newest || !track.outdone) return;
  const Sample& kept = *track.newest;
  const Sample& other = *track.outdone;
  const bool far = are_far_apart(kept.value, other.value, tracks_.metrics[id]);
  const auto host = tracks_.writers[kept.writer].info.host;
  const auto other_host = tracks_.writers[other.writer].info.host;
  if (!far || kept.step != other.step || kept.restarts != other.restarts) return;
  if (!host || !other_host || host == other_host) return;
  warnings_.push_back(
      fmt::format("hosts disagree on {}: its last point is {} on host {} and {} on host {}; the worse counts", name,
                  format_number(kept.value), *host, format_number(other.value), *other_host));
}

void MetricMerger::add(TrainingTrack& training, uint32_t index, size_t shown_as) {
  for (MetricId id = 0; id < training.metrics.size(); ++id) {
    const MetricName& name = tracks_.metrics[id];
    const std::string base = name.name.substr(0, row_start(name.name));
    if (!training.metrics[id] || (!name.from_suite && replaced_by_suite_.contains(base))) continue;
    if (name.fallback && need_no_fallback_.contains(name.name)) continue;
    MergedMetric& into = merged_[{shown_as, display_order(base), name.name}];
    into.metric.name = numbered_name(name.name, shown_as);
    warn_of_disagreement(*training.metrics[id], id, into.metric.name);
    merge_track(into, id, training, index);
    if (into.metric.points.empty() && into.summary) {
      into.metric.points = {{last_step_of(training, tracks_), *into.summary}};
      into.counted = true;
    }
  }
}

std::vector<Metric> MetricMerger::finish() {
  std::map<std::string_view, size_t> times_seen;
  std::vector<Metric> metrics;
  bool thinned = false;
  for (auto& [key, one] : merged_) {
    if (one.metric.points.empty()) continue;
    thinned |= one.left_out > 0;
    // A row keeps its name in whichever file or table it first comes.
    if (is_row(key.name)) one.metric.name = numbered_name(key.name, times_seen[key.name]++);
    metrics.push_back(
        with_value(std::move(one), key.name.substr(0, row_start(key.name)), options_, warnings_, doubts_));
  }
  if (thinned) {
    warnings_.emplace_back(
        "there are too many points to keep: means, medians and percentiles are those of an even sample");
  }
  return metrics;
}

}  // namespace shakedown::evidence
