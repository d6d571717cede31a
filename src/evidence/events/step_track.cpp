#include "evidence/events/step_track.h"

#include <utility>

namespace shakedown::evidence {
namespace {

constexpr size_t kFirstSamples = 8;
constexpr size_t kMostSamples = 256;
constexpr size_t kMostStints = 2000;

}  // namespace

Stint* StepTrack::add_slowly(int64_t step, const Line& line) {
  if (overflowed_) return nullptr;
  const bool has_omens = std::exchange(lives_, events_->lives()) != events_->lives();
  const ProcessEvents::Omens omens = has_omens ? events_->omens() : ProcessEvents::Omens();
  // An evaluation may load an earlier checkpoint while the training goes on.
  const bool starts_again =
      omens.started || (omens.restored && (step <= last_.step || omens.restored_step >= last_.step));
  if (stints_.empty() || starts_again) return open_stint(step, line, omens);
  if (step == last_.step) return nullptr;
  const Stint& latest = stints_.back();
  const bool may_be_a_laggard = stints_.size() > 1 && latest.lines == 1 && !latest.announced;
  // Of processes that share a log without prefixes, one may be a step behind.
  if (may_be_a_laggard && step > stints_[stints_.size() - 2].steps.back().step) {
    stints_.pop_back();
    stride_ = earlier_stride_;
  } else if (step < last_.step) {
    return open_stint(step, line, omens);
  }
  take(step, line);
  sample_last();
  if (stints_.back().steps.size() >= kMostSamples) thin_samples();
  until_sample_ = stride_;
  return nullptr;
}

Stint* StepTrack::open_stint(int64_t step, const Line& line, const ProcessEvents::Omens& omens) {
  if (!stints_.empty()) sample_last();
  until_sample_ = 1;
  overflowed_ = stints_.size() == kMostStints;
  if (overflowed_) return nullptr;
  earlier_stride_ = std::exchange(stride_, 1);
  stints_.push_back({.source = source_,
                     .origin = origin_,
                     .announced = omens.started || omens.restored,
                     .restored = omens.restored_step});
  take(step, line);
  sample_last();
  return &stints_.back();
}

void StepTrack::sample_last() {
  std::vector<TimedStep>& steps = stints_.back().steps;
  if (steps.empty() || steps.back().step != last_.step)
    steps.push_back({last_.step, {last_.at.line, stamps_->read(head_.text())}});
}

void StepTrack::thin_samples() {
  std::vector<TimedStep>& steps = stints_.back().steps;
  size_t kept = kFirstSamples;
  for (size_t index = kFirstSamples + 1; index < steps.size(); index += 2) steps[kept++] = steps[index];
  steps.resize(kept);
  stride_ *= 2;
}

std::vector<Stint> StepTrack::finish() {
  if (!stints_.empty()) sample_last();
  return std::move(stints_);
}

}  // namespace shakedown::evidence
