#include "evidence/metrics/guess/log_guesser.h"

#include <cmath>

#include "base/text.h"
#include "evidence/metrics/line_streams.h"

namespace shakedown::evidence::guess {

namespace {

// A line that is printed while a tqdm bar is drawn follows that bar, whose words and numbers are not its own.
std::string_view after_last_bar(std::string_view text) {
  for (const std::string_view end : {"it/s]", "s/it]"}) {
    const size_t at = text.rfind(end);
    if (at != std::string_view::npos && contains(lower(text.substr(at)), "loss")) text.remove_prefix(at + end.size());
  }
  return text;
}

// Where the label of a line's counter comes again right after a digit, since a line break is missing. Else the size.
size_t next_record(std::string_view text, std::string_view label) {
  for (size_t at = text.find(label, 1); at != std::string_view::npos; at = text.find(label, at + 1)) {
    if (text[at - 1] >= '0' && text[at - 1] <= '9') return at;
  }
  return text.size();
}

}  // namespace

void LogGuesser::read(Line line) {
  constexpr size_t kLongestRead = size_t{32} << 10;
  if (line.piece) return;
  line.text = after_last_bar(line.text);
  const LossLine& parsed = parser_.parse(line.text.substr(0, kLongestRead));
  const std::string_view label =
      line.text.substr(parsed.counter.start, parsed.counter.number_start - parsed.counter.start);
  if (label.empty() || next_record(line.text, label) == line.text.size()) return take(line, parsed);
  for (std::string_view rest = line.text; !rest.empty(); rest.remove_prefix(line.text.size())) {
    line.text = rest.substr(0, next_record(rest, label));
    take(line, parser_.parse(line.text.substr(0, kLongestRead)));
  }
}

void LogGuesser::take(const Line& line, const LossLine& parsed) {
  if (parsed.losses.empty() && !parsed.epoch) return;
  Process& process = process_of(line.prefix);
  if (parsed.epoch) process.epoch = parsed.epoch;
  for (Loss loss : parsed.losses) {
    loss.evaluation |= is_evaluation_;
    // "The loss is nan" with no step may be advice, or a model's own words.
    if (loss.in_prose && !std::isfinite(loss.number.value) && parsed.counter.kind == Counter::Kind::none) continue;
    Strand* strand = strand_of(process, line, parsed, loss);
    if (strand == nullptr) continue;
    const bool is_cut_off = line.cut && loss.value_start + loss.number.length + 1 >= line.text.size() &&
                            std::isfinite(loss.number.value) && loss.number.decimals + 2 < strand->loss.decimals;
    if (loss.number.length > 0 && !is_cut_off) {
      add_point(*strand, line, parsed.counter, process.epoch, loss);
      continue;
    }
    guesses_.add_doubt(*strand->curve,
                       doubt_at(is_cut_off ? DoubtKind::unread_line : DoubtKind::unread_value, file_.name, line.number,
                                is_cut_off ? "this line is cut off, and was left out" : "loss is not a number here",
                                {.metrics = {"loss"}}));
  }
}

void LogGuesser::flush() {
  for (auto& [curve, batch] : batches_) batch.flush();
  // A job may have a thousand logs open, and a batch is large.
  batches_.clear();
}

LogGuesser::Process& LogGuesser::process_of(const Prefix& prefix) {
  key_.assign(prefix.machine).append(1, ' ').append(prefix.process);
  if (const auto found = processes_.find(key_); found != processes_.end()) return found->second;
  return processes_[processes_.size() < kMostStreamLabels ? key_ : " "];
}

LogGuesser::Strand* LogGuesser::strand_of(Process& process, const Line& line, const LossLine& parsed,
                                          const Loss& loss) {
  write_shape_key(line.text, parsed.counter, loss, key_);
  if (const auto found = process.strands.find(key_); found != process.strands.end()) return &found->second;
  Curve* curve = guesses_.curve_for(key_, line.text, parsed, loss);
  if (curve == nullptr) return nullptr;
  WriterInfo info = writer_in(file_, line.prefix, order_);
  info.kind = 0;
  info.may_start_at_zero = true;
  return &(process.strands[key_] = {.curve = curve,
                                    .writer = curve->recorder.add_writer(std::move(info)),
                                    .file = curve->recorder.add_file(file_.name)});
}

void LogGuesser::add_point(Strand& strand, const Line& line, const Counter& counter, std::optional<int64_t> epoch,
                           const Loss& loss) {
  const double value = loss.number.value;
  auto step = strand.numbering.step_of(counter, epoch, value);
  if (!step && !std::isfinite(value)) step = strand.step;
  if (!step) return;
  Curve& curve = *strand.curve;
  if (step != strand.step) ++curve.points;
  if (strand.step ? value != strand.loss.value : !std::isfinite(value) && counter.counts_steps()) curve.varies = true;
  if (strand.numbering.renumbered()) curve.renumbered = true;
  strand.step = step;
  strand.loss = loss.number;
  const Reading reading{curve.metric, value};
  Row& row = batches_.try_emplace(&curve, curve.recorder).first->second.add({&reading, 1}, line.text);
  row.writer = strand.writer;
  row.file = strand.file;
  row.line = line.number;
  row.step = *step;
  row.counted = counter.kind == Counter::Kind::none;
  row.non_finite = !std::isfinite(value);
  row.reach = counter.counts_steps() && !loss.evaluation ? Reach::known : Reach::none;
  if (row.reach != Reach::known) return;
  if (strand.track == nullptr)
    strand.track = &timeline_.track_for(line.prefix, {1, reinterpret_cast<uintptr_t>(&curve)}, 1);
  if (Stint* opened = strand.track->add(*step, line)) opened->first_loss = value;
}

}  // namespace shakedown::evidence::guess
