// Merges each metric's points from logs, files and TensorBoard, and makes of them the value that a suite's rules ask
// for.
#pragma once

#include <set>

#include "evidence/metrics/tracks.h"

namespace shakedown::evidence {

// One metric of one training, with the points of all its sources so far.
struct MergedMetric {
  Metric metric;
  int64_t left_out = 0;
  std::optional<double> summary;
  Citation summary_source;
  std::optional<int64_t> warmup_start;  // none: it has no warm-up
  bool counted = false;
};

class MetricMerger {
 public:
  MetricMerger(const Tracks& tracks, std::vector<std::string>& warnings);

  // Takes the points out of a source's training number `index`. The sources come in the order of RowSource.
  void add(TrainingTrack& training, uint32_t index, size_t shown_as);
  std::vector<Metric> finish(const MetricOptions& options);

 private:
  std::vector<Point> take_points(MetricTrack& track, uint32_t training, int64_t& left_out) const;
  void merge_track(MergedMetric& into, MetricId id, const TrainingTrack& training, uint32_t index);
  bool is_far_worse(std::span<const Point> points, const MetricTrack& track, const Metric& present, MetricId id);
  void warn_of_disagreement(const MetricTrack& track, MetricId id, const std::string& name);

  const Tracks& tracks_;
  std::vector<std::string>& warnings_;
  std::map<std::tuple<size_t, size_t, std::string>, MergedMetric> merged_;  // by training, display order and name
  std::set<std::string> replaced_by_suite_;
};

}  // namespace shakedown::evidence
