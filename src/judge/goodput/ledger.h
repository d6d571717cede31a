// Gives each moment of a job to one use, from its start to its end, so that the parts add up to the whole.
#pragma once

#include <vector>

#include "judge/goodput/pauses.h"
#include "model/goodput.h"

namespace shakedown::judge {

// Pauses take their own time wherever they fall. All other time is "free".
class TimeLedger {
 public:
  TimeLedger(double start, const std::vector<Pause>& pauses);

  double now() const { return now_; }
  // 0 unless `to` is later.
  double free_time(double from, double to) const;
  // A time that is past changes nothing.
  void spend_until(double time, TimeUse use);
  void spend(double free_seconds, TimeUse use);

  Goodput finish() const;

 private:
  struct Block {
    double begins = 0;
    double ends = 0;
    TimeUse use = TimeUse::other;
    double blocked_before = 0;
  };
  double blocked_until(double time) const;
  void book(double until, TimeUse use);

  double now_;
  std::vector<Block> blocks_;  // in order, and apart
  size_t next_block_ = 0;
  std::vector<Goodput::Span> spans_;
};

}  // namespace shakedown::judge
