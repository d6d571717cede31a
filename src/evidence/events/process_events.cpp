#include "evidence/events/process_events.h"

#include <algorithm>
#include <utility>

namespace shakedown::evidence {
namespace {

// One line may name a manager's directory, and another the step's within it.
bool may_be_one_place(const std::string& one, const std::string& other) {
  return one.starts_with(other) || other.starts_with(one);
}

}  // namespace

TimedEvent* ProcessEvents::event_for(const EventRule& rule, const CheckpointEvent& said) {
  constexpr size_t kMostInFlight = 16;
  if (rule.kind != EventKind::save && rule.kind != EventKind::restore && rule.kind != EventKind::compile)
    return nullptr;
  const size_t first = std::max(rule.kind == EventKind::save ? life_start_ : settled_,
                                events_.size() - std::min(events_.size(), kMostInFlight));
  for (size_t index = events_.size(); index-- > first;) {
    TimedEvent& event = events_[index];
    if (event.kind != rule.kind || !may_be_one_place(event.facts.directory, said.directory)) continue;
    if (said.step && event.facts.step && said.step != event.facts.step) continue;
    if (rule.phase == EventPhase::begins) return event.ended || index < settled_ ? nullptr : &event;
    if (said.step && event.facts.step) return &event;
    if (rule.phase == EventPhase::stored && !said.seconds) return &event;
    return index >= settled_ && (said.step || !said.seconds || !event.facts.seconds) ? &event : nullptr;
  }
  return nullptr;
}

void ProcessEvents::add(const EventRule& rule, CheckpointEvent said, LineMoment at) {
  TimedEvent* event = event_for(rule, said);
  if (event == nullptr) {
    said.step_before = last_step_;
    event = &events_.emplace_back(TimedEvent{rule.kind, said});
  }
  CheckpointEvent& facts = event->facts;
  if (said.step) facts.step = said.step;
  if (!said.directory.empty() && (facts.directory.empty() || said.seconds)) facts.directory = said.directory;
  facts.stored |= said.stored;
  facts.emergency |= said.emergency;
  if (rule.phase == EventPhase::begins) {
    if (!event->began) event->began = at;
  } else if (said.seconds || !event->ended) {
    // It went on in the background, so the time since its first line was not spent waiting.
    if (facts.step_after && !event->ended) event->began.reset();
    if (!at.time && event->ended) at.time = event->ended->time;
    event->ended = at;
    if (said.seconds) facts.seconds = said.seconds;
    facts.citation = std::move(said.citation);
  }
  if (rule.kind != EventKind::save && rule.kind != EventKind::compile) note_omen(*event);
}

void ProcessEvents::note_omen(const TimedEvent& event) {
  if (std::exchange(omens_are_old_, false) || event.kind == EventKind::restart) omens_ = {};
  ++lives_;
  if (event.kind == EventKind::restore) {
    omens_.restored = true;
    if (event.facts.step) omens_.restored_step = event.facts.step;
  } else {
    omens_.started = true;
  }
  if (event.kind == EventKind::restart) settled_ = events_.size();
  if (event.kind == EventKind::restart || event.facts.step < last_step_) life_start_ = events_.size();
}

void ProcessEvents::settle(int64_t step) {
  for (; settled_ < events_.size(); ++settled_) events_[settled_].facts.step_after = step;
  omens_are_old_ = true;
}

std::vector<TimedEvent> ProcessEvents::finish() {
  // Some frameworks only announce a restore, and the next step shows that it ended.
  std::erase_if(events_, [](const TimedEvent& event) {
    return !event.ended && !(event.kind == EventKind::restore && event.facts.step_after);
  });
  return std::move(events_);
}

}  // namespace shakedown::evidence
