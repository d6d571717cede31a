// When an attempt began and ended, if it did so while no process of Shakedown watched it.
#pragma once

#include "backend/backend.h"
#include "engine/reader.h"
#include "model/records.h"

namespace shakedown::engine {

// Without this, the time for which Shakedown was down would count as time in the queue, or on the hosts.
class Unwatched {
 public:
  // Make it before the back end attaches, which may write to the logs.
  Unwatched(const backend::Launch& launch, const AttemptRecord& record, Time now);

  // The back end is in contact with the attempt, and has not said that it ended.
  void note_life(Time now);
  // The start comes from the hosts' results. Where a host left none, the end is the attempt's last sign of life.
  void correct(AttemptRecord& record, JudgedAttempt& judged) const;

 private:
  fs::path folder_;
  int hosts_;
  bool had_started_;
  Time attached_;
  Time last_sign_;
};

}  // namespace shakedown::engine
