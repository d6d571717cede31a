// One process's step lines of one kind, cut into stints where it restarted. Few of their stamps are read.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "evidence/events/process_events.h"
#include "evidence/events/stamps.h"

namespace shakedown::evidence {

// The start of a line, kept until it is known whether its stamp is needed.
class LineHead {
 public:
  void keep(std::string_view text) {
    size_ = std::min(text.size(), bytes_.size());
    // A copy of a fixed size takes a few instructions.
    if (size_ == bytes_.size()) {
      std::memcpy(bytes_.data(), text.data(), bytes_.size());
    } else {
      std::ranges::copy(text, bytes_.begin());
    }
  }
  std::string_view text() const { return {bytes_.data(), size_}; }

 private:
  std::array<char, 64> bytes_{};
  size_t size_ = 0;
};

class StepTrack {
 public:
  // The first two must outlive it.
  StepTrack(ProcessEvents& events, StampReader& stamps, StepSource source, int64_t origin)
      : events_(&events), stamps_(&stamps), source_(source), origin_(origin) {}

  // Returns the stint that this line opens, if it does, for the caller to add the line's values to.
  Stint* add(int64_t step, const Line& line) {
    if (step <= last_.step || lives_ != events_->lives() || until_sample_ == 1) return add_slowly(step, line);
    --until_sample_;
    take(step, line);
    return nullptr;
  }
  bool overflowed() const { return overflowed_; }
  std::vector<Stint> finish();

 private:
  void take(int64_t step, const Line& line) {
    last_ = {step, {line.number}};
    head_.keep(stamped_part(line));
    ++stints_.back().lines;
    events_->on_step(step);
  }
  Stint* add_slowly(int64_t step, const Line& line);
  Stint* open_stint(int64_t step, const Line& line, const ProcessEvents::Omens& omens);
  void sample_last();
  void thin_samples();

  ProcessEvents* events_;
  StampReader* stamps_;
  StepSource source_;
  int64_t origin_;
  std::vector<Stint> stints_;
  TimedStep last_;
  LineHead head_;
  int64_t lives_ = 0;
  int64_t stride_ = 1;
  int64_t until_sample_ = 1;
  int64_t earlier_stride_ = 1;
  bool overflowed_ = false;
};

}  // namespace shakedown::evidence
