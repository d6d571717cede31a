// One process's events. A framework tells of one save in several lines, which become one event.
#pragma once

#include <optional>
#include <vector>

#include "evidence/events/event_rules.h"

namespace shakedown::evidence {

class ProcessEvents {
 public:
  // What the lines since the last step say of a new start.
  struct Omens {
    bool started = false;
    bool restored = false;
    std::optional<int64_t> restored_step;
  };

  void add(const EventRule& rule, CheckpointEvent said, LineMoment at);
  // For each step line.
  void on_step(int64_t step) {
    if (settled_ < events_.size()) settle(step);
    last_step_ = step;
  }
  // Grows whenever the omens are renewed, so each kind of step line can tell whether it has seen them.
  int64_t lives() const { return lives_; }
  const Omens& omens() const { return omens_; }

  // Without those that began and never ended.
  std::vector<TimedEvent> finish();

 private:
  void settle(int64_t step);
  TimedEvent* event_for(const EventRule& rule, const CheckpointEvent& said);
  void note_omen(const TimedEvent& event);

  std::vector<TimedEvent> events_;
  size_t settled_ = 0;     // a step line has come after so many
  size_t life_start_ = 0;  // the events before this are from before a restart
  int64_t lives_ = 0;
  Omens omens_;
  bool omens_are_old_ = true;
  std::optional<int64_t> last_step_;
};

}  // namespace shakedown::evidence
