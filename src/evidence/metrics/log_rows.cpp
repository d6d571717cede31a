#include "evidence/metrics/log_rows.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"

namespace shakedown::evidence {

// An evaluation's JSON lines look like a training's. A framework's own step lines are a training's, unless that is
// plainly in another file.
bool LogRows::evaluates(const LineRule& rule) const {
  const LogFormat& format = in_.catalogue.formats[rule.format];
  if (in_.evaluation == EvaluationSign::none || !format.document.empty()) return false;
  if (in_.evaluation == EvaluationSign::beside_a_training && format.axis == Axis::step) return true;
  // An evaluation's results keep their names, but for a loss beside the training's.
  if (format.axis == Axis::run)
    return in_.evaluation == EvaluationSign::beside_a_training && parsed_.has(in_.catalogue.loss);
  return format.file && std::ranges::count(rule.fields, "loss", &FormatField::label) > 0;
}

void LogRows::name_result_row(const LineRule& rule) {
  const bool by_size = in_.catalogue.formats[rule.format].axis == Axis::size && parsed_.step;
  if (by_size) parsed_.dimensions.push_back({"size", std::to_string(*parsed_.step)});
  if (parsed_.dimensions.empty()) return;
  const bool is_curve = (parsed_.step && !by_size) ||
                        (rule.syntax == Syntax::pattern && contains(in_.catalogue.formats[rule.format].name, "loss"));
  const std::string row = row_suffix(parsed_.dimensions, is_curve, in_.recorder.options());
  if (!row.empty()) in_.recorder.add_result_row(row, parsed_.readings);
}

bool LogRows::is_a_row(const LineRule& rule, const Line& line, Stream& stream) {
  if (!checks_.is_sound(rule, line, stream)) return false;
  if (!parsed_.step && rule.without_step == WithoutStep::bar && !rule.has_metrics) {
    add_waiting(stream);
    parsed_.step = stream.bar.close();
  }
  if (!parsed_.step && (rule.without_step == WithoutStep::ignore || !rule.has_metrics)) {
    const auto loss = std::ranges::find(parsed_.readings, in_.catalogue.loss, &Reading::metric);
    if (loss != parsed_.readings.end()) checks_.doubt_stepless_loss(line, stream, loss->value);
    return false;
  }
  if (!parsed_.valueless.empty() || !parsed_.clipped.empty()) checks_.doubt_values(rule, line, stream);
  const bool lacks_required = rule.required && rule.syntax == Syntax::json && !parsed_.has(*rule.required);
  const bool is_rounded_copy =
      !rule.exact && stream.last_rule != nullptr && stream.last_rule->exact && parsed_.step == stream.last_step;
  return !(rule.has_metrics && parsed_.readings.empty()) && !lacks_required && !is_rounded_copy;
}

bool LogRows::add(const LineRule& rule, const Line& line, Stream& stream) {
  if (!is_a_row(rule, line, stream)) return false;
  if (doubts_.awaits_rows()) doubts_.on_row({stream.id, parsed_.step}, line.number, parsed_.readings);
  stream.last_rule = &rule;
  stream.last_step = parsed_.step;
  stream.last_readings = parsed_.readings.size();
  stream.last_decimals = parsed_.decimals;

  const auto is_not_finite = [&](MetricId metric) {
    const auto found = std::ranges::find(parsed_.readings, metric, &Reading::metric);
    return found != parsed_.readings.end() && !std::isfinite(found->value);
  };
  if (rule.finite) parsed_.non_finite |= is_not_finite(*rule.finite);
  const bool of_evaluation = evaluates(rule);
  if (of_evaluation) {
    parsed_.non_finite |= is_not_finite(in_.catalogue.loss);
    in_.recorder.move_to_evaluation(parsed_.readings);
  }
  name_result_row(rule);
  if (!stream.writer) open_writer(stream, line);
  const LogFormat& format = in_.catalogue.formats[rule.format];
  const bool is_step = format.axis == Axis::step && !of_evaluation;
  if (!parsed_.step && rule.without_step == WithoutStep::bar && !rule.summary && stream.bar.has_bar()) {
    wait_for_bar(line, stream, is_step);
    return true;
  }
  Row& row = new_row(stream, parsed_.readings, line.text, line.number);
  row.non_finite = parsed_.non_finite;
  row.counted = !parsed_.step;
  row.step = parsed_.step.value_or(stream.rows);
  if (rule.summary) {
    row.kind = Row::Kind::summary;
  } else if (row.counted && rule.without_step == WithoutStep::block) {
    row.step = number_in_blocks(stream);
  } else {
    ++stream.rows;
    if (std::exchange(stream.table_is_new, false)) row.kind = Row::Kind::first_of_table;
    if (is_step) row.reach = std::min(format.reach, row.counted ? Reach::guessed : Reach::known);
    if (is_step && !row.counted) time_step(stream, row.step, line, parsed_.readings);
  }
  return true;
}

// A block ends where one of its metrics comes again.
int64_t LogRows::number_in_blocks(Stream& stream) const {
  const auto is_given = [&](const Reading& reading) { return std::ranges::count(stream.in_block, reading.metric) > 0; };
  if (stream.rows == 0 || std::ranges::any_of(parsed_.readings, is_given)) {
    ++stream.rows;
    stream.in_block.clear();
  }
  for (const Reading& reading : parsed_.readings) stream.in_block.push_back(reading.metric);
  return stream.rows - 1;
}

void LogRows::see_bar(Bar bar, Stream& stream) {
  stream.bar.see(bar);
  if (stream.bar.has_moved()) add_waiting(stream);
}

void LogRows::wait_for_bar(const Line& line, Stream& stream, bool is_step) {
  constexpr size_t kMostWaiting = 10'000;
  // From the values on, since a bar may stand before them.
  const std::string_view own = line.text.substr(std::min(line.text.find('{'), line.text.size()), kMostCitedBytes);
  // Another rank's copy.
  if (!own.empty() && !stream.waiting.empty() && contains(stream.waiting.back().text, own)) return;
  const auto epoch = std::ranges::find(parsed_.readings, in_.recorder.metric_id("epoch"), &Reading::metric);
  stream.bar.take_line(epoch != parsed_.readings.end() ? std::optional(epoch->value) : std::nullopt);
  stream.waiting.push_back({parsed_.readings, std::string(line.text.substr(0, 2 * kMostCitedBytes)), line.number,
                            parsed_.non_finite, is_step});
  ++stream.rows;
  if (stream.bar.room() <= 0 || stream.waiting.size() == kMostWaiting) add_waiting(stream);
}

void LogRows::add_waiting(Stream& stream) {
  auto left = std::ssize(stream.waiting);
  for (const WaitingRow& waiting : stream.waiting) {
    Row& row = new_row(stream, waiting.readings, waiting.text, waiting.line);
    row.non_finite = waiting.non_finite;
    row.step = stream.bar.next_step(left--);
    if (!waiting.is_step) continue;
    row.reach = in_.catalogue.formats[stream.format].reach;
    time_step(stream, row.step, {.text = waiting.text, .number = waiting.line}, waiting.readings);
  }
  stream.waiting.clear();
}

Row& LogRows::new_row(const Stream& stream, std::span<const Reading> readings, std::string_view text, int64_t line) {
  Row& row = in_.batch.add(readings, text);
  row.writer = *stream.writer;
  row.file = *file_id_;
  row.line = line;
  return row;
}

void LogRows::time_step(const Stream& stream, int64_t step, const Line& line, std::span<const Reading> readings) const {
  Stint* opened = stream.track != nullptr ? stream.track->add(step, line) : nullptr;
  if (opened == nullptr) return;
  for (const Reading& reading : readings) {
    const std::string name = in_.recorder.name_of(reading.metric);
    if (name == "loss") opened->first_loss = reading.value;
    if (name == "step_time" && std::isfinite(reading.value)) opened->first_step_time = reading.value;
  }
}

void LogRows::open_writer(Stream& stream, const Line& line) {
  if (!file_id_) file_id_ = in_.recorder.add_file(in_.file.name);
  const LogFormat& format = in_.catalogue.formats[stream.format];
  WriterInfo info = writer_in(in_.file, line.prefix, in_.order);
  if (format.file) info.source = RowSource::file;
  info.axis = format.axis;
  info.first_step = format.first_step;
  info.kind = 2 * stream.format + (in_.file.role == FileRole::log ? 0 : 1);
  info.exact = format.file;
  info.evaluation = in_.evaluation != EvaluationSign::none;
  stream.writer = in_.recorder.add_writer(std::move(info));
  // Below the generic reader's rank, a pattern's step may count anything.
  const StepSource source{format.reach == Reach::known ? 2 : 0, stream.format};
  if (format.axis == Axis::step) stream.track = &in_.timeline.track_for(line.prefix, source, format.first_step);
}

}  // namespace shakedown::evidence
