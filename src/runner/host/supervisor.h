// Owns a host's processes: starts them, carries their output to the log, enforces the deadline, and ends them all.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "runner/host/background.h"
#include "runner/host/log.h"

namespace shakedown::runner {

struct Start {
  std::vector<std::string> arguments;
  Variables variables;
  std::string prefix;  // for its lines in the log
};

// There is one in a process: it takes over its signals, and makes it the parent of orphaned descendants.
class Supervisor {
 public:
  Supervisor(Log& log, Masker masker, int64_t timeout_ms, HostResult& result, Background& background);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  // Runs the processes until all have ended, or soon after one fails, calling `sample` now and then. Returns whether
  // all ended well; the result says how they did not. What they started in the background lives on until end_all().
  bool run(const std::vector<Start>& starts, const std::function<void()>& sample);
  // Carries on what they print until the condition holds, or the time is up. Returns false if it is asked to stop.
  bool pause_until(const std::function<bool()>& condition, int64_t most_ms);
  // Likewise, and the deadline is a reason to stop too.
  bool pause_for(int64_t ms);
  // Brings into the log all that has been printed so far.
  void drain();
  // However the processes of the present run() end, it is no failure.
  void excuse_script() { excused_ = true; }
  void end_all(bool has_peers);
  // For a service: run() returns once this holds or any process has ended, and how the others then end does not count.
  void dismiss_when(std::function<bool()> condition) { dismissal_ = std::move(condition); }
  void ask_for_stacks() { dump_stacks_ = true; }
  bool was_asked_to_stop() const { return asked_to_stop_; }

  // Of the largest single process that has ended since the last call.
  int64_t take_peak_memory() { return std::exchange(peak_memory_, 0); }

 private:
  void wait_until(int64_t time_ms);
  bool wait_for(const std::function<bool()>& condition, int64_t most_ms);
  void note_background();
  void take_signals();
  // Returns whether any child is left.
  bool reap();
  void request_stop(StoppedBy reason);

  Log& log_;
  Masker masker_;
  int64_t deadline_ms_;
  HostResult& result_;
  Background& background_;
  int signals_ = -1;
  std::vector<LogStream> streams_;
  std::vector<pid_t> running_;
  std::function<bool()> dismissal_;
  bool dismissed_ = false;
  bool asked_to_stop_ = false;
  bool dump_stacks_ = false;
  bool excused_ = false;
  bool has_requests_ = false;
  int64_t peak_memory_ = 0;
};

// From any thread: it looks at its conditions again at once.
void wake_supervisor();

}  // namespace shakedown::runner
