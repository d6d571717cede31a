// Gathers the timeline of one log: each process's steps and events, and the times of its first and last lines.
#pragma once

#include <map>
#include <span>
#include <string>

#include "evidence/events/step_track.h"
#include "evidence/log/discovery.h"

namespace shakedown::evidence {

class LogTimeline {
 public:
  // Both must outlive it.
  LogTimeline(std::span<const EventRule> rules, const FoundFile& file) : rules_(rules), file_(file) {}
  LogTimeline(const LogTimeline&) = delete;
  LogTimeline& operator=(const LogTimeline&) = delete;

  // Whether see_early_line() wants the next line, whatever it holds.
  bool seeks_first_stamp() const { return early_lines_left_ > 0; }
  void see_early_line(const Line& line);
  void see_last_line(const Line& line);
  // Of an export, in which each pod has a first and a last line of its own.
  void see_entry(const Prefix& entry);
  void read_event(const Line& line);
  // It stays where it is.
  StepTrack& track_for(const Prefix& prefix, StepSource source, int64_t origin);

  void finish(Timeline& timeline);

 private:
  struct Process {
    std::optional<int> host;
    ProcessEvents events;
    std::map<StepSource, StepTrack> tracks;
  };
  struct Machine {
    std::optional<double> first_time;
    LineHead last;
  };
  Process& process_of(const Prefix& prefix);

  std::span<const EventRule> rules_;
  const FoundFile& file_;
  StampReader stamps_;
  std::map<std::pair<std::string, std::string>, Process> processes_;
  std::map<std::string, Machine, std::less<>> machines_;
  std::optional<double> first_time_;
  std::optional<double> last_time_;
  int early_lines_left_ = 500;
  size_t event_lines_ = 0;
};

// The saves and restores among its events.
std::vector<CheckpointEvent> checkpoints_in(const Timeline& timeline);

}  // namespace shakedown::evidence
