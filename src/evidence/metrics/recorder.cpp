#include "evidence/metrics/recorder.h"

#include <algorithm>
#include <cmath>
#include <thread>

#include "evidence/metrics/precedence.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kBatchRows = 512;
constexpr size_t kUsualReadings = 6;
constexpr size_t kUsualLineBytes = 200;

// A batch takes less time than it takes to sleep and be woken.
std::unique_lock<std::mutex> lock_without_sleeping(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  for (int tries = 0; !lock && tries < 200; ++tries) {
    std::this_thread::yield();
    (void)lock.try_lock();
  }
  if (!lock) lock.lock();
  return lock;
}

void note_outdone(MetricTrack& track, const Sample& loser, const MetricTraits& metric) {
  const auto& best = track.outdone;
  const bool same_step = best && best->step == loser.step && best->restarts == loser.restarts;
  if (!same_step || metric.is_worse(best->value, loser.value)) track.outdone = loser;
}

}  // namespace

Row& RowBatch::add(std::span<const Reading> readings, std::string_view text) {
  if (block_.rows.size() == kBatchRows || block_.readings.size() > 16 * kBatchRows) flush();
  // Each file has a batch of its own, and growing one by doubling costs a small file a tenth of its time.
  if (block_.rows.capacity() == 0) {
    block_.rows.reserve(kBatchRows);
    block_.readings.reserve(kBatchRows * kUsualReadings);
    block_.text.reserve(kBatchRows * kUsualLineBytes);
  }
  text = text.substr(0, kMostCitedBytes + 4);
  Row& row = block_.rows.emplace_back();
  row.text_start = block_.text.size();
  row.text_size = text.size();
  row.reading_start = block_.readings.size();
  row.reading_count = readings.size();
  if (!text.empty()) block_.text += text;
  for (const Reading& reading : readings) block_.readings.emplace_back(reading.metric, reading.value);
  return row;
}

void RowBatch::flush() {
  if (block_.rows.empty()) return;
  recorder_->add(block_);
  block_.rows.clear();
  block_.readings.clear();
  block_.text.clear();
}

uint32_t RowRecorder::add_file(const std::string& name) {
  const std::lock_guard lock(mutex_);
  tracks_.files.push_back(name);
  return tracks_.files.size() - 1;
}

WriterId RowRecorder::add_writer(WriterInfo info) {
  const std::lock_guard lock(mutex_);
  tracks_.writers.push_back({.info = std::move(info)});
  return tracks_.writers.size() - 1;
}

std::optional<MetricId> RowRecorder::metric_id(std::string_view name) {
  const std::lock_guard lock(mutex_);
  return tracks_.metrics.id_of(name);
}

void RowRecorder::add_result_row(std::string_view row, std::vector<Reading>& readings) {
  const std::lock_guard lock(mutex_);
  for (size_t i = 0, count = readings.size(); i < count; ++i) {
    if (const auto id = tracks_.metrics.row_of(readings[i].metric, row)) readings.push_back({*id, readings[i].value});
  }
}

void RowRecorder::move_to_evaluation(std::vector<Reading>& readings) {
  const std::lock_guard lock(mutex_);
  std::vector<Reading> moved;
  for (const Reading& reading : readings) {
    if (const auto id = tracks_.metrics.in_evaluation(reading.metric)) moved.push_back({*id, reading.value});
  }
  readings = std::move(moved);
}

std::string RowRecorder::name_of(MetricId metric) const {
  const std::lock_guard lock(mutex_);
  return tracks_.metrics[metric].name;
}

void RowRecorder::allow_points(size_t more) {
  const std::lock_guard lock(mutex_);
  budget_.allow(more);
}

StepProgress RowRecorder::progress() const {
  const std::lock_guard lock(mutex_);
  return progress_;
}

void RowRecorder::add(const RowBlock& block) {
  const auto lock = lock_without_sleeping(mutex_);
  marker_.begin_block(block.text);
  for (const Row& row : block.rows) {
    Writer& writer = tracks_.writers[row.writer];
    if (!writer.opened_at) {
      writer.opened_at = row.step;
      placer_.place(tracks_, block, row);
    }
    add_row(writer, row, block.readings_of(row));
  }
  end_block();
}

void RowRecorder::add_points(Row row, MetricId metric, std::span<const Point> points) {
  const auto lock = lock_without_sleeping(mutex_);
  marker_.begin_block({});
  Writer& writer = tracks_.writers[row.writer];
  while (!points.empty()) {
    const Point& point = points.front();
    writer.opened_at = writer.opened_at.value_or(point.step);
    row.step = point.step;
    const Reading reading{metric, point.value};
    add_row(writer, row, {&reading, 1});
    points = points.subspan(1 + add_middle(writer, row, metric, points.subspan(1)));
  }
  end_block();
}

// In a stretch of rising steps and finite values after `row`, the last few overwrite all that the others would leave
// but the points themselves. Keeps those others' points, and returns their number.
size_t RowRecorder::add_middle(Writer& writer, const Row& row, MetricId metric, std::span<const Point> points) {
  if (points.empty() || !writer.cursor.goes_on_to(points[0].step) || writer.cursor.last() != row.step) return 0;
  size_t rising = 0;
  for (int64_t last = row.step; rising < points.size(); last = points[rising++].step) {
    if (points[rising].step <= last || !std::isfinite(points[rising].value)) break;
  }
  const size_t count = rising - std::min(rising, StepCursor::kLatestLosses);
  const MetricTraits& traits = tracks_.metrics[metric];
  const MetricRole role = traits.role;
  Series& series = writer.training->metrics[metric]->series;
  for (const Point& point : points.first(count)) {
    keep({point.step, point.value, row.writer, writer.cursor.restarts()}, traits, series);
    if (role == MetricRole::step_time) writer.paces.add(point.step, point.value);
    if (role == MetricRole::speed) writer.paces.add(point.step, 1 / point.value);
  }
  if (row.reach != Reach::none || role == MetricRole::loss) progress_.step_lines += static_cast<int64_t>(count);
  return count;
}

void RowRecorder::end_block() {
  marker_.end_block();
  if (!budget_.is_exceeded()) return;
  std::vector<Series*> all;
  for (auto& trainings : tracks_.trainings) {
    for (TrainingTrack& training : trainings) {
      for (const auto& track : training.metrics) {
        if (track) all.push_back(&track->series);
      }
    }
  }
  budget_.thin(std::move(all));
}

void RowRecorder::add_row(Writer& writer, const Row& row, std::span<const Reading> readings) {
  const bool summary = row.kind == Row::Kind::summary;
  // A row with no value only tells how far the writer got, and is no reason to think that it went back.
  if (readings.empty() && row.step < writer.cursor.last()) return;
  std::optional<double> loss;
  double pace = 0;
  for (const Reading& reading : readings) {
    const MetricRole role = tracks_.metrics[reading.metric].role;
    if (role == MetricRole::loss) loss = reading.value;
    if (role == MetricRole::step_time) pace = reading.value;
    if (role == MetricRole::speed && pace == 0) pace = 1 / reading.value;
  }
  if (!summary) advance(writer, row, loss);
  if (writer.training == nullptr) {
    auto& trainings = tracks_.trainings[static_cast<size_t>(writer.info.source)];
    if (writer.cursor.training() >= trainings.size()) trainings.resize(writer.cursor.training() + 1);
    writer.training = &trainings[writer.cursor.training()];
  }
  TrainingTrack& training = *writer.training;
  if (row.reach == Reach::known) training.first_step = std::min(training.first_step.value_or(row.step), row.step);
  if (!summary && (!row.counted || writer.cursor.restarts() > 0)) writer.only_counts = false;
  const bool by_number = writer.only_counts && !summary;
  for (const Reading& reading : readings) {
    if (reading.metric >= training.metrics.size()) training.metrics.resize(reading.metric + 1);
    auto& track = training.metrics[reading.metric];
    if (!track) track = std::make_unique<MetricTrack>();
    const int64_t step = by_number ? writer.counters[reading.metric].number_of(row.step) : row.step;
    if (by_number) track->places.note(step, row.step);
    record({step, reading.value, row.writer, writer.cursor.restarts()}, row, tracks_.metrics[reading.metric], *track);
  }
  if (row.non_finite || (loss && !std::isfinite(*loss))) {
    const auto source = static_cast<int64_t>(writer.info.source);
    keep_earliest(tracks_.non_finite,
                  {{source, writer.cursor.training(), row.step, writer.info.host.value_or(-1)}, writer.info.host}, row);
  }
  if (summary) return;
  if (loss && options_.keep_host_losses && !tracks_.too_many_losses)
    keep_host_loss(writer, {row.step, *loss, row.writer, writer.cursor.restarts()});
  if (writer.info.axis == Axis::step && row.step != writer.cursor.first()) writer.paces.add(row.step, pace);
  note_progress(writer, row, loss);
}

void RowRecorder::keep_host_loss(Writer& writer, const Sample& sample) {
  // Ranks that share a log repeat a line, but no more often than this.
  constexpr size_t kMostRepeats = 4096;
  std::vector<Sample>& samples = writer.losses[writer.cursor.training()];
  const auto is_repeat = [&](const Sample& other) { return other.step == sample.step && other.value == sample.value; };
  if (samples.size() >= kMostRepeats && is_repeat(samples.back()) &&
      is_repeat(samples[samples.size() - kMostRepeats])) {
    samples.back() = sample;
    return;
  }
  samples.push_back(sample);
  tracks_.too_many_losses = ++host_losses_ > options_.most_host_losses;
  if (!tracks_.too_many_losses) return;
  for (Writer& each : tracks_.writers) each.losses.clear();
}

void RowRecorder::advance(Writer& writer, const Row& row, std::optional<double> loss) {
  using Move = StepCursor::Move;
  const bool new_table = row.kind == Row::Kind::first_of_table && writer.cursor.first();
  const Move move = new_table ? Move::start_over : writer.cursor.classify(writer.info, row.step, loss);
  if (move == Move::start_over && writer.cursor.training() + 1 == kMostTrainings) {
    tracks_.too_many_trainings = true;
  } else if (move == Move::start_over) {
    leave_training(writer);
    writer.paces = {};
    writer.counters.clear();
  }
  writer.cursor.apply(move, row.step, loss);
  if (row.step != writer.cursor.last()) return;
  writer.reach = row.reach;
  writer.counted = row.counted;
  marker_.mark(writer.last_row, row);
}

void RowRecorder::leave_training(Writer& writer) {
  if (writer.training == nullptr) return;
  RowMark last = writer.last_row;
  marker_.settle(last);
  std::exchange(writer.training, nullptr)->take_reach_of(writer, std::move(last));
}

[[gnu::always_inline]] inline void RowRecorder::keep(const Sample& sample, const MetricTraits& metric, Series& series) {
  const Series::Slot slot = series.slot_for(sample);
  budget_.count(slot.fresh);
  if (slot.sample == nullptr || (!slot.fresh && !replaces(sample, *slot.sample, metric, tracks_.writers))) return;
  slot.sample->value = sample.value;
  slot.sample->writer = sample.writer;
  slot.sample->restarts = sample.restarts;
}

[[gnu::always_inline]] inline void RowRecorder::record(const Sample& sample, const Row& row, const MetricTraits& metric,
                                                       MetricTrack& track) {
  if (row.kind == Row::Kind::summary) {
    track.summary = sample.value;
    marker_.mark(track.summary_row, row);
    return;
  }
  keep(sample, metric, track.series);
  if (track.newest) {
    const auto order =
        std::pair(sample.restarts, sample.step) <=> std::pair(track.newest->restarts, track.newest->step);
    if (order < 0) return;
    if (order == 0) {
      const bool wins = replaces(sample, *track.newest, metric, tracks_.writers);
      if (sample.value != track.newest->value) note_outdone(track, wins ? *track.newest : sample, metric);
      if (!wins) return;
    }
  }
  track.newest.emplace(sample.step, sample.value, sample.writer, sample.restarts);
  marker_.mark(track.newest_row, row);
}

void RowRecorder::keep_earliest(std::optional<EarliestRow>& earliest, const EarliestRow& candidate, const Row& row) {
  if (earliest && earliest->key <= candidate.key) return;
  if (!earliest) earliest.emplace();
  earliest->key = candidate.key;
  earliest->host = candidate.host;
  marker_.mark(earliest->row, row);
}

void RowRecorder::note_progress(const Writer& writer, const Row& row, std::optional<double> loss) {
  if (row.reach == Reach::none && !loss && writer.info.axis != Axis::size) return;
  ++progress_.step_lines;
  if (row.line > 0 && row.step == writer.cursor.first() && writer.info.axis != Axis::size) {
    const WriterInfo& info = writer.info;
    const auto source = static_cast<int64_t>(info.source);
    keep_earliest(tracks_.first_step, {{source, info.host.value_or(-1), info.order, row.line}, info.host}, row);
  }
  const std::tuple key(row.reach, writer.cursor.training(), writer.cursor.restarts(), row.step);
  if (loss && (key >= progress_key_ || row.reach < std::get<Reach>(progress_key_))) progress_.loss = loss;
  if (key < progress_key_) return;
  progress_key_ = key;
  if (row.reach != Reach::none) progress_.steps = writer.steps_done();
}

Tracks& RowRecorder::close() {
  // In an order that does not depend on which thread came first.
  std::vector<Writer*> in_order;
  in_order.reserve(tracks_.writers.size());
  for (Writer& writer : tracks_.writers) in_order.push_back(&writer);
  std::ranges::sort(in_order, {},
                    [](const Writer* one) { return std::tie(one->info.host, one->info.order, one->last_row.line); });
  for (Writer* writer : in_order) leave_training(*writer);
  for (auto& trainings : tracks_.trainings) std::ranges::for_each(trainings, &TrainingTrack::hold_to_shortest_host);
  return tracks_;
}

}  // namespace shakedown::evidence
