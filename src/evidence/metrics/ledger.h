// Where the readers' rows meet. Applies the rules on restarts, several trainings and steps that are logged twice, with
// the same result in whatever order the writers are read.
#pragma once

#include <boost/container/flat_map.hpp>

#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <span>

#include "evidence/metrics/formats.h"
#include "evidence/metrics/host_loss.h"
#include "evidence/metrics/series.h"
#include "evidence/metrics/writer.h"

namespace shakedown::evidence {

struct Reading {
  MetricId metric = 0;
  double value = 0;
};

struct Row {
  enum class Kind : uint8_t { step, first_of_table, summary };

  WriterId writer = 0;
  uint32_t file = 0;
  int64_t step = 0;
  int64_t line = 0;
  Reach reach = Reach::none;
  Kind kind = Kind::step;
  bool counted = false;     // `step` is the number of rows before it
  bool non_finite = false;  // the line says so, without giving the loss
  uint16_t text_size = 0;
  uint32_t text_start = 0;
  uint32_t reading_start = 0;
  uint32_t reading_count = 0;
};

class Ledger;

// Gathers one thread's rows, so that the ledger is locked seldom.
class RowBatch {
 public:
  explicit RowBatch(Ledger& ledger) : ledger_(&ledger) {}

  // The caller fills in the rest of the row where it lies: copying a struct just written stalls the processor.
  Row& add(std::span<const Reading> readings, std::string_view text);
  void flush();

 private:
  friend class Ledger;

  Ledger* ledger_;
  std::vector<Row> rows_;
  std::vector<Reading> readings_;
  std::string text_;
};

// A citation of a row, whose text is copied only if the row is still the one cited when its batch ends.
struct RowMark {
  const Row* row = nullptr;
  uint32_t file = 0;
  int64_t line = 0;
  std::string text;
};

struct Writer {
  WriterInfo info;
  StepCursor cursor;
  PaceSample paces;  // in the current training
  Reach reach = Reach::none;
  bool counted = false;
  std::optional<int64_t> opened_at;  // the step of its first row
  RowMark last_row;
  std::map<uint32_t, std::vector<Sample>> losses;  // by training, with MetricOptions::keep_host_losses

  int64_t steps_done() const;
};

struct MetricTrack {
  Series series;
  std::optional<Sample> newest;
  RowMark newest_row;
  std::optional<Sample> outdone;  // the best value that lost to `newest`, if it is of that step
  std::optional<double> summary;
  RowMark summary_row;
};

struct HostReach {
  int64_t first = 0;
  int64_t steps = 0;
  int64_t interval = 0;
  RowMark last_row;
};

struct TrainingTrack {
  std::vector<std::unique_ptr<MetricTrack>> metrics;  // by MetricId
  std::optional<int64_t> first_step;
  Reach reach = Reach::none;
  int64_t steps = 0;
  int64_t interval = 0;  // between the steps that are logged
  RowMark last_row;
  std::map<std::pair<std::optional<int>, std::optional<int>>, HostReach> hosts;  // by host and rank
};

// Any thread may call it, until finish().
class Ledger {
 public:
  Ledger(const FormatCatalogue& catalogue, const MetricOptions& options);

  uint32_t add_file(const std::string& name);
  WriterId add_writer(WriterInfo info);
  // Nothing once there are too many names.
  std::optional<MetricId> metric_id(std::string_view name);
  // Raises the number of points that are kept before any are thinned out.
  void allow_points(size_t more);
  void add(const RowBatch& batch);
  // Rows that have no text, and differ from `row` only in their step and their one value. Much the quicker way.
  void add_points(Row row, MetricId metric, std::span<const Point> points);

  StepProgress progress() const;
  // Adds the metrics, the trainings and their warnings. Defined in ledger_result.cpp.
  void finish(const MetricOptions& options, Measurements& result);
  // Defined in host_loss.cpp.
  std::vector<HostLoss> host_losses() const;

 private:
  struct Earliest {
    std::tuple<int64_t, int64_t, int64_t, int64_t> key;
    std::optional<int> host;
    RowMark row;
  };
  struct Assembly;
  // A file's first values, by step and metric, and the training that they are of.
  struct Opening {
    boost::container::flat_map<std::pair<int64_t, MetricId>, double> values;
    uint32_t training = 0;
  };
  // One process's files of one kind.
  struct Shelf {
    std::vector<Opening> openings;
    WriterId latest = 0;
    uint32_t latest_training = 0;  // that it began with
    uint32_t trainings = 0;
    int64_t interval = 0;
  };

  // These are defined in ledger_files.cpp.
  void place(const RowBatch& batch, const Row& first);
  bool contradicts(const Opening& ours, const Opening& theirs, bool one_host) const;
  bool replaces_own(const Sample& newcomer, const Sample& present, MetricId metric) const;

  void add_row(const Row& row, std::span<const Reading> readings);
  size_t add_middle(const Row& row, MetricId metric, std::span<const Point> points);
  void end_batch();
  void keep(const Sample& sample, MetricId metric, Series& series);
  void advance(Writer& writer, const Row& row, std::optional<double> loss);
  void close_training(Writer& writer);
  TrainingTrack& training_of(const Writer& writer);
  void record(const Writer& writer, const Row& row, const Reading& reading, MetricTrack& track);
  bool replaces(const Sample& newcomer, const Sample& present, MetricId metric) const;
  bool is_worse(double value, double other, MetricId metric) const;
  void note_outdone(MetricTrack& track, const Sample& loser, MetricId metric) const;
  void note_progress(const Writer& writer, const Row& row, std::optional<double> loss);
  void keep_earliest(std::optional<Earliest>& earliest, const Earliest& candidate, const Row& row);
  void mark(RowMark& mark, const Row& row);
  void thin_to_budget();
  Citation cite(const RowMark& mark) const;

  enum class Role : uint8_t { other, loss, step_time, speed };
  void add_name(const MetricName& name);

  mutable std::mutex mutex_;
  std::vector<std::string> files_;
  std::deque<Writer> writers_;
  std::vector<MetricName> names_;
  std::vector<Role> roles_;
  std::vector<Better> directions_;
  std::map<std::string, MetricRule> rules_;
  std::set<std::string> bounded_below_;
  std::map<std::string, MetricId, std::less<>> ids_;
  std::array<std::deque<TrainingTrack>, 3> trainings_;  // by RowSource
  std::map<std::tuple<size_t, std::optional<int>, std::optional<int>, std::string>, Shelf> shelves_;
  bool files_differ_ = false;  // so some trainings are in the order of their files' names, not of time
  std::vector<RowMark*> open_marks_;
  std::string_view batch_text_;
  size_t points_ = 0;
  size_t most_points_;
  bool keep_host_losses_;
  bool too_many_names_ = false;
  bool too_many_trainings_ = false;
  std::optional<Earliest> first_step_;
  std::optional<Earliest> non_finite_;
  StepProgress progress_;
  std::tuple<Reach, uint32_t, uint32_t, int64_t> progress_key_{};
};

}  // namespace shakedown::evidence
