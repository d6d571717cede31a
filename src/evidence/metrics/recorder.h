// Where the readers' rows meet, and are entered in the tracks of their writers and trainings.
#pragma once

#include <mutex>

#include "evidence/metrics/file_placer.h"
#include "evidence/metrics/tracks.h"

namespace shakedown::evidence {

// Any thread may call it, until close(). The result is the same in whatever order the hosts are read.
class RowRecorder {
 public:
  // The options must outlive it.
  RowRecorder(const FormatCatalogue& catalogue, const MetricOptions& options)
      : tracks_{MetricTable(catalogue, options)}, options_(options) {}

  const MetricOptions& options() const { return options_; }

  uint32_t add_file(const std::string& name);
  WriterId add_writer(WriterInfo info);
  // Nothing once there are too many names.
  std::optional<MetricId> metric_id(std::string_view name);
  // These two change the readings' metrics; see MetricTable. The first adds to them.
  void add_result_row(std::string_view row, std::vector<Reading>& readings);
  void move_to_evaluation(std::vector<Reading>& readings);
  std::string name_of(MetricId metric) const;
  // Raises the number of points that are kept before any are thinned out.
  void allow_points(size_t more);
  void add(const RowBlock& block);
  // Rows that have no text, and differ from `row` only in their step and their one value. Much the quicker way.
  void add_points(Row row, MetricId metric, std::span<const Point> points);

  StepProgress progress() const;
  // Call it once, after the last row.
  Tracks& close();

 private:
  void add_row(Writer& writer, const Row& row, std::span<const Reading> readings);
  size_t add_middle(Writer& writer, const Row& row, MetricId metric, std::span<const Point> points);
  void keep_host_loss(Writer& writer, const Sample& sample);
  void advance(Writer& writer, const Row& row, std::optional<double> loss);
  void leave_training(Writer& writer);
  void record(const Sample& sample, const Row& row, const MetricTraits& metric, MetricTrack& track);
  void keep(const Sample& sample, const MetricTraits& metric, Series& series);
  void keep_earliest(std::optional<EarliestRow>& earliest, const EarliestRow& candidate, const Row& row);
  void note_progress(const Writer& writer, const Row& row, std::optional<double> loss);
  void end_block();

  mutable std::mutex mutex_;
  Tracks tracks_;
  FilePlacer placer_;
  RowMarker marker_;
  PointBudget budget_;
  size_t host_losses_ = 0;
  const MetricOptions& options_;
  StepProgress progress_;
  std::tuple<Reach, uint32_t, uint32_t, int64_t> progress_key_{};
};

// Gathers one thread's rows, so that the recorder is locked seldom.
class RowBatch {
 public:
  explicit RowBatch(RowRecorder& recorder) : recorder_(&recorder) {}

  // The caller fills in the rest of the row where it lies: copying a struct just written stalls the processor.
  Row& add(std::span<const Reading> readings, std::string_view text);
  void flush();

 private:
  RowRecorder* recorder_;
  RowBlock block_;
};

}  // namespace shakedown::evidence
