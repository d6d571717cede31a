#include "evidence/metrics/ledger.h"

#include <algorithm>
#include <cmath>
#include <thread>

#include "base/escape.h"
#include "evidence/metrics/aggregate.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kBatchRows = 512;
constexpr size_t kUsualReadings = 6;
constexpr size_t kUsualLineBytes = 200;
constexpr size_t kMostCitedBytes = 400;
constexpr size_t kDefaultMostPoints = 1'500'000;
constexpr size_t kMostPointsEver = 32'000'000;
constexpr size_t kMostNames = 5000;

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

}  // namespace

Row& RowBatch::add(std::span<const Reading> readings, std::string_view text) {
  if (rows_.size() == kBatchRows || readings_.size() > 16 * kBatchRows) flush();
  // Each file has a batch of its own, and growing one by doubling costs a small file a tenth of its time.
  if (rows_.capacity() == 0) {
    rows_.reserve(kBatchRows);
    readings_.reserve(kBatchRows * kUsualReadings);
    text_.reserve(kBatchRows * kUsualLineBytes);
  }
  text = text.substr(0, kMostCitedBytes + 4);
  Row& row = rows_.emplace_back();
  row.text_start = text_.size();
  row.text_size = text.size();
  row.reading_start = readings_.size();
  row.reading_count = readings.size();
  if (!text.empty()) text_ += text;
  for (const Reading& reading : readings) readings_.emplace_back(reading.metric, reading.value);
  return row;
}

void RowBatch::flush() {
  if (rows_.empty()) return;
  ledger_->add(*this);
  rows_.clear();
  readings_.clear();
  text_.clear();
}

int64_t Writer::steps_done() const {
  return cursor.last() + 1 - (counted ? 0 : std::min(info.first_step, cursor.first().value_or(0)));
}

Ledger::Ledger(const FormatCatalogue& catalogue, const MetricOptions& options)
    : rules_(options.rules),
      bounded_below_(options.bounded_below),
      most_points_(kDefaultMostPoints),
      keep_host_losses_(options.keep_host_losses) {
  for (const MetricName& name : catalogue.metrics) add_name(name);
}

void Ledger::add_name(const MetricName& name) {
  if (!name.from_suite) ids_.emplace(name.name, names_.size());
  names_.push_back(name);
  Role role = Role::other;
  if (name.name == "loss") role = Role::loss;
  if (name.name == "step_time") role = Role::step_time;
  if (name.name == "tokens_per_second_per_device") role = Role::speed;
  roles_.push_back(role);
  Better better = better_for(name.name);
  if (better == Better::unknown && bounded_below_.contains(name.name)) better = Better::higher;
  if (const auto found = rules_.find(name.name); found != rules_.end() && found->second.better != Better::unknown)
    better = found->second.better;
  directions_.push_back(better);
}

uint32_t Ledger::add_file(const std::string& name) {
  const std::lock_guard lock(mutex_);
  files_.push_back(name);
  return files_.size() - 1;
}

WriterId Ledger::add_writer(WriterInfo info) {
  const std::lock_guard lock(mutex_);
  writers_.push_back({.info = std::move(info)});
  return writers_.size() - 1;
}

std::optional<MetricId> Ledger::metric_id(std::string_view name) {
  const std::lock_guard lock(mutex_);
  if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
  too_many_names_ = names_.size() >= kMostNames;
  if (too_many_names_) return std::nullopt;
  add_name({std::string(name)});
  return names_.size() - 1;
}

void Ledger::allow_points(size_t more) {
  const std::lock_guard lock(mutex_);
  most_points_ = std::min(most_points_ + more, kMostPointsEver);
}

StepProgress Ledger::progress() const {
  const std::lock_guard lock(mutex_);
  return progress_;
}

void Ledger::add(const RowBatch& batch) {
  const auto lock = lock_without_sleeping(mutex_);
  batch_text_ = batch.text_;
  for (const Row& row : batch.rows_) {
    if (!writers_[row.writer].opened_at) place(batch, row);
    add_row(row, std::span(batch.readings_).subspan(row.reading_start, row.reading_count));
  }
  end_batch();
}

void Ledger::add_points(Row row, MetricId metric, std::span<const Point> points) {
  const auto lock = lock_without_sleeping(mutex_);
  batch_text_ = {};
  std::optional<int64_t>& opened_at = writers_[row.writer].opened_at;
  while (!points.empty()) {
    const Point& point = points.front();
    opened_at = opened_at.value_or(point.step);
    row.step = point.step;
    const Reading reading{metric, point.value};
    add_row(row, {&reading, 1});
    points = points.subspan(1 + add_middle(row, metric, points.subspan(1)));
  }
  end_batch();
}

// In a stretch of rising steps and finite values after `row`, the last few overwrite all that the others would leave
// but the points themselves. Keeps those others' points, and returns their number.
size_t Ledger::add_middle(const Row& row, MetricId metric, std::span<const Point> points) {
  Writer& writer = writers_[row.writer];
  if (points.empty() || !writer.cursor.goes_on_to(points[0].step) || writer.cursor.last() != row.step) return 0;
  size_t rising = 0;
  for (int64_t last = row.step; rising < points.size(); last = points[rising++].step) {
    if (points[rising].step <= last || !std::isfinite(points[rising].value)) break;
  }
  const size_t count = rising - std::min(rising, StepCursor::kLatestLosses);
  const Role role = roles_[metric];
  Series& series = training_of(writer).metrics[metric]->series;
  for (const Point& point : points.first(count)) {
    keep({point.step, point.value, row.writer, writer.cursor.restarts()}, metric, series);
    if (role == Role::step_time) writer.paces.add(point.step, point.value);
    if (role == Role::speed) writer.paces.add(point.step, 1 / point.value);
  }
  if (row.reach != Reach::none || role == Role::loss) progress_.step_lines += static_cast<int64_t>(count);
  return count;
}

void Ledger::end_batch() {
  for (RowMark* open : open_marks_) {
    const Row& row = *std::exchange(open->row, nullptr);
    open->file = row.file;
    open->line = row.line;
    open->text = batch_text_.substr(row.text_start, row.text_size);
  }
  open_marks_.clear();
  if (points_ > most_points_) thin_to_budget();
}

void Ledger::mark(RowMark& mark, const Row& row) {
  if (mark.row == nullptr) open_marks_.push_back(&mark);
  mark.row = &row;
}

Citation Ledger::cite(const RowMark& mark) const {
  return {files_.at(mark.file), mark.line, printable_line(mark.text, kMostCitedBytes)};
}

TrainingTrack& Ledger::training_of(const Writer& writer) {
  auto& trainings = trainings_[static_cast<size_t>(writer.info.source)];
  if (writer.cursor.training() >= trainings.size()) trainings.resize(writer.cursor.training() + 1);
  return trainings[writer.cursor.training()];
}

void Ledger::add_row(const Row& row, std::span<const Reading> readings) {
  Writer& writer = writers_[row.writer];
  const bool summary = row.kind == Row::Kind::summary;
  // A row with no value only tells how far the writer got, and is no reason to think that it went back.
  if (readings.empty() && row.step < writer.cursor.last()) return;
  std::optional<double> loss;
  double pace = 0;
  for (const Reading& reading : readings) {
    const Role role = roles_[reading.metric];
    if (role == Role::loss) loss = reading.value;
    if (role == Role::step_time) pace = reading.value;
    if (role == Role::speed && pace == 0) pace = 1 / reading.value;
  }
  if (!summary) advance(writer, row, loss);
  TrainingTrack& training = training_of(writer);
  if (row.reach == Reach::known) training.first_step = std::min(training.first_step.value_or(row.step), row.step);
  for (const Reading& reading : readings) {
    if (reading.metric >= training.metrics.size()) training.metrics.resize(reading.metric + 1);
    auto& track = training.metrics[reading.metric];
    if (!track) track = std::make_unique<MetricTrack>();
    record(writer, row, reading, *track);
  }
  if (row.non_finite || (loss && !std::isfinite(*loss))) {
    const auto source = static_cast<int64_t>(writer.info.source);
    keep_earliest(non_finite_,
                  {{source, writer.cursor.training(), row.step, writer.info.host.value_or(-1)}, writer.info.host}, row);
  }
  if (summary) return;
  if (loss && keep_host_losses_)
    writer.losses[writer.cursor.training()].push_back({row.step, *loss, row.writer, writer.cursor.restarts()});
  if (writer.info.axis == Axis::step && row.step != writer.cursor.first()) writer.paces.add(row.step, pace);
  note_progress(writer, row, loss);
}

void Ledger::advance(Writer& writer, const Row& row, std::optional<double> loss) {
  using Move = StepCursor::Move;
  const bool new_table = row.kind == Row::Kind::first_of_table && writer.cursor.first();
  const Move move = new_table ? Move::start_over : writer.cursor.classify(writer.info, row.step, loss);
  if (move == Move::start_over && writer.cursor.training() + 1 == kMostTrainings) {
    too_many_trainings_ = true;
  } else if (move == Move::start_over) {
    close_training(writer);
    writer.paces = {};
  }
  writer.cursor.apply(move, row.step, loss);
  if (row.step != writer.cursor.last()) return;
  writer.reach = row.reach;
  writer.counted = row.counted;
  mark(writer.last_row, row);
}

// A training, and each host in it, got as far as any of its writers did.
void Ledger::close_training(Writer& writer) {
  const auto first = writer.cursor.first();
  if (!first || writer.reach == Reach::none) return;
  HostReach reached{*first, writer.steps_done(), writer.cursor.interval(), writer.last_row};
  if (const Row* row = reached.last_row.row) {
    reached.last_row = {nullptr, row->file, row->line,
                        std::string(batch_text_.substr(row->text_start, row->text_size))};
  }
  TrainingTrack& training = training_of(writer);
  if (writer.reach == Reach::known && (writer.info.host || writer.info.rank)) {
    HostReach& host = training.hosts.try_emplace({writer.info.host, writer.info.rank}, reached).first->second;
    const int64_t earliest = std::min(host.first, reached.first);
    if (reached.steps > host.steps) host = reached;
    host.first = earliest;
  }
  if (std::pair(writer.reach, reached.steps) <= std::pair(training.reach, training.steps)) return;
  training.reach = writer.reach;
  training.steps = reached.steps;
  training.interval = reached.interval;
  training.last_row = std::move(reached.last_row);
}

bool Ledger::is_worse(double value, double other, MetricId metric) const {
  if (std::isfinite(value) != std::isfinite(other)) return std::isfinite(other);
  return directions_[metric] == Better::higher ? value < other : value > other || std::isnan(value);
}

bool Ledger::replaces(const Sample& newcomer, const Sample& present, MetricId metric) const {
  if (newcomer.restarts != present.restarts) return newcomer.restarts > present.restarts;
  if (newcomer.writer == present.writer) return !writers_[present.writer].cursor.reads_backwards();
  const WriterInfo& ours = writers_[newcomer.writer].info;
  const WriterInfo& theirs = writers_[present.writer].info;
  if (newcomer.value == present.value || (std::isnan(newcomer.value) && std::isnan(present.value)))
    return ours.order >= theirs.order;
  const bool peers = ours.host != theirs.host || ours.rank != theirs.rank || ours.label != theirs.label;
  // The ranks in one log time the same step a little differently, and the last line counts.
  constexpr double kJitter = 0.02;
  const bool is_near = roles_[metric] != Role::loss && std::abs(newcomer.value / present.value - 1) < kJitter;
  if (peers && ours.order == theirs.order && is_near) return true;
  // A peer's good value does not hide a bad one.
  return peers ? is_worse(newcomer.value, present.value, metric) : replaces_own(newcomer, present, metric);
}

void Ledger::note_outdone(MetricTrack& track, const Sample& loser, MetricId metric) const {
  const auto& best = track.outdone;
  const bool same_step = best && best->step == loser.step && best->restarts == loser.restarts;
  if (!same_step || is_worse(best->value, loser.value, metric)) track.outdone = loser;
}

[[gnu::always_inline]] inline void Ledger::keep(const Sample& sample, MetricId metric, Series& series) {
  const Series::Slot slot = series.slot_for(sample);
  points_ += slot.fresh;
  if (slot.sample == nullptr || (!slot.fresh && !replaces(sample, *slot.sample, metric))) return;
  slot.sample->value = sample.value;
  slot.sample->writer = sample.writer;
  slot.sample->restarts = sample.restarts;
}

void Ledger::record(const Writer& writer, const Row& row, const Reading& reading, MetricTrack& track) {
  if (row.kind == Row::Kind::summary) {
    track.summary = reading.value;
    mark(track.summary_row, row);
    return;
  }
  const Sample sample{row.step, reading.value, row.writer, writer.cursor.restarts()};
  keep(sample, reading.metric, track.series);
  if (track.newest) {
    const auto order =
        std::pair(sample.restarts, sample.step) <=> std::pair(track.newest->restarts, track.newest->step);
    if (order < 0) return;
    if (order == 0) {
      const bool wins = replaces(sample, *track.newest, reading.metric);
      if (sample.value != track.newest->value) note_outdone(track, wins ? *track.newest : sample, reading.metric);
      if (!wins) return;
    }
  }
  track.newest.emplace(row.step, reading.value, row.writer, writer.cursor.restarts());
  mark(track.newest_row, row);
}

void Ledger::keep_earliest(std::optional<Earliest>& earliest, const Earliest& candidate, const Row& row) {
  if (earliest && earliest->key <= candidate.key) return;
  if (!earliest) earliest.emplace();
  earliest->key = candidate.key;
  earliest->host = candidate.host;
  mark(earliest->row, row);
}

void Ledger::note_progress(const Writer& writer, const Row& row, std::optional<double> loss) {
  if (row.reach == Reach::none && !loss && writer.info.axis != Axis::size) return;
  ++progress_.step_lines;
  if (row.line > 0 && row.step == writer.cursor.first() && writer.info.axis != Axis::size) {
    const WriterInfo& info = writer.info;
    const auto source = static_cast<int64_t>(info.source);
    keep_earliest(first_step_, {{source, info.host.value_or(-1), info.order, row.line}, info.host}, row);
  }
  const std::tuple key(row.reach, writer.cursor.training(), writer.cursor.restarts(), row.step);
  if (loss && (key >= progress_key_ || row.reach < std::get<Reach>(progress_key_))) progress_.loss = loss;
  if (key < progress_key_) return;
  progress_key_ = key;
  if (row.reach != Reach::none) progress_.steps = writer.steps_done();
}

void Ledger::thin_to_budget() {
  std::vector<Series*> all;
  for (auto& trainings : trainings_) {
    for (TrainingTrack& training : trainings) {
      for (const auto& track : training.metrics) {
        if (track) all.push_back(&track->series);
      }
    }
  }
  std::ranges::sort(all, std::greater(), &Series::size);
  for (Series* series : all) {
    if (points_ <= most_points_ / 4 * 3) return;
    points_ -= series->size();
    series->thin();
    points_ += series->size();
  }
  // What is left cannot be thinned, so trying again after each batch would only take time.
  most_points_ = std::max(most_points_, points_ / 3 * 4);
}

}  // namespace shakedown::evidence
