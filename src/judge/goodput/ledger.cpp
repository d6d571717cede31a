#include "judge/goodput/ledger.h"

#include <algorithm>
#include <cmath>

#include "base/sort.h"

namespace shakedown::judge {
namespace {

constexpr size_t kMostSpans = 200;

TimeUse use_of_pause(EventKind kind) {
  return kind == EventKind::save      ? TimeUse::saving
         : kind == EventKind::restore ? TimeUse::restoring
                                      : TimeUse::compiling;
}

void append_span(std::vector<Goodput::Span>& spans, TimeUse use, double seconds) {
  if (seconds <= 0) return;
  if (spans.empty() || spans.back().use != use) spans.push_back({use});
  spans.back().seconds += seconds;
}

// Each stretch of the bar keeps its sum for each use, and only the order within it is lost.
std::vector<Goodput::Span> gathered(const std::vector<Goodput::Span>& spans, double total) {
  const double stretch = total / (static_cast<double>(kMostSpans) / 4);
  std::vector<Goodput::Span> fewer;
  std::vector<Goodput::Span> open;
  double length = 0;
  const auto close = [&] {
    for (const auto& [use, seconds] : open) append_span(fewer, use, seconds);
    open.clear();
    length = 0;
  };
  for (const Goodput::Span& span : spans) {
    if (length + span.seconds > stretch) close();
    auto same = std::ranges::find(open, span.use, &Goodput::Span::use);
    if (same == open.end()) same = open.insert(same, {span.use});
    same->seconds += span.seconds;
    length += span.seconds;
  }
  close();
  return fewer;
}

// Times since 1970 have no more digits.
double in_microseconds(double seconds) { return std::round(seconds * 1e6) / 1e6; }

}  // namespace

TimeLedger::TimeLedger(double start, const std::vector<Pause>& pauses) : now_(start) {
  std::vector<Block> all;
  for (const Pause& pause : pauses) {
    if (pause.ends) all.push_back({*pause.ends - pause.seconds, *pause.ends, use_of_pause(pause.event->kind)});
  }
  sort_by(all, [](const Block& block) { return block.begins; });
  double blocked = 0;
  for (const Block& block : all) {
    const double begins = std::max(block.begins, blocks_.empty() ? start : blocks_.back().ends);
    if (block.ends <= begins) continue;
    blocks_.push_back({begins, block.ends, block.use, blocked});
    blocked += block.ends - begins;
  }
}

double TimeLedger::blocked_until(double time) const {
  const auto after = std::ranges::upper_bound(blocks_, time, {}, &Block::begins);
  if (after == blocks_.begin()) return 0;
  const Block& block = *std::prev(after);
  return block.blocked_before + (std::min(time, block.ends) - block.begins);
}

double TimeLedger::free_time(double from, double to) const {
  return to <= from ? 0 : std::max(0.0, to - from - (blocked_until(to) - blocked_until(from)));
}

void TimeLedger::book(double until, TimeUse use) {
  append_span(spans_, use, until - now_);
  now_ = std::max(now_, until);
}

void TimeLedger::spend_until(double time, TimeUse use) {
  for (; next_block_ < blocks_.size() && blocks_[next_block_].begins < time; ++next_block_) {
    const Block& block = blocks_[next_block_];
    book(block.begins, use);
    book(std::min(block.ends, time), block.use);
    if (block.ends > time) return;
  }
  book(time, use);
}

void TimeLedger::spend(double free_seconds, TimeUse use) {
  if (free_seconds <= 0) return;
  double time = now_;
  for (size_t i = next_block_; i < blocks_.size() && blocks_[i].begins < time + free_seconds - 1e-6; ++i) {
    free_seconds -= std::max(0.0, blocks_[i].begins - time);
    time = std::max(time, blocks_[i].ends);
  }
  spend_until(time + free_seconds, use);
}

Goodput TimeLedger::finish() const {
  Goodput goodput;
  for (const auto& [use, seconds] : spans_) {
    goodput.seconds.at(static_cast<size_t>(use)) += seconds;
    // What is left over from rounding would only cut a span in two.
    if (seconds > 1e-5) append_span(goodput.spans, use, seconds);
  }
  if (goodput.spans.size() > kMostSpans) goodput.spans = gathered(goodput.spans, goodput.total());
  for (double& seconds : goodput.seconds) seconds = in_microseconds(seconds);
  for (Goodput::Span& span : goodput.spans) span.seconds = in_microseconds(span.seconds);
  return goodput;
}

}  // namespace shakedown::judge
