#include "evidence/events/log_timeline.h"

#include <algorithm>
#include <iterator>

#include "base/escape.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kMostTimedProcesses = 20'000;
constexpr size_t kMostEventLines = 200'000;
constexpr size_t kMostCitedEventBytes = 200;

}  // namespace

void LogTimeline::see_early_line(const Line& line) {
  first_time_ = stamps_.read(stamped_part(line));
  early_lines_left_ = first_time_ ? 0 : early_lines_left_ - 1;
}

void LogTimeline::see_last_line(const Line& line) { last_time_ = stamps_.read(stamped_part(line)); }

void LogTimeline::see_entry(const Prefix& entry) {
  auto machine = machines_.find(entry.machine);
  if (machine == machines_.end()) {
    if (machines_.size() == kMostTimedProcesses) return;
    machine = machines_.emplace(entry.machine, Machine{stamps_.read(entry.time)}).first;
  }
  machine->second.last.keep(entry.time);
}

LogTimeline::Process& LogTimeline::process_of(const Prefix& prefix) {
  std::pair<std::string, std::string> label(prefix.machine, prefix.process);
  if (processes_.size() >= kMostTimedProcesses && !processes_.contains(label)) label = {};
  Process& process = processes_[label];
  if (!process.host) process.host = file_.host ? file_.host : prefix.host();
  return process;
}

void LogTimeline::read_event(const Line& line) {
  // Its number may have lost digits.
  if (line.cut || line.piece) return;
  for (const EventRule& rule : rules_) {
    auto said = parse_event(rule, line.text);
    if (!said) continue;
    if (++event_lines_ > kMostEventLines) return;
    Process& process = process_of(line.prefix);
    said->host = process.host;
    said->citation = {file_.name, line.number, printable_line(line.text, kMostCitedEventBytes)};
    process.events.add(rule, std::move(*said), {line.number, stamps_.read(stamped_part(line))});
    return;
  }
}

StepTrack& LogTimeline::track_for(const Prefix& prefix, StepSource source, int64_t origin) {
  Process& process = process_of(prefix);
  return process.tracks.try_emplace(source, process.events, stamps_, source, origin).first->second;
}

void LogTimeline::finish(Timeline& timeline) {
  if (event_lines_ > kMostEventLines) timeline.overflow = file_.name;
  for (auto& [label, process] : processes_) {
    ProcessLog log{file_.name, process.host, first_time_, last_time_};
    if (const auto machine = machines_.find(label.first); machine != machines_.end()) {
      log.first_time = machine->second.first_time;
      log.last_time = stamps_.read(machine->second.last.text());
    }
    for (auto& [source, track] : process.tracks) {
      if (track.overflowed()) timeline.overflow = file_.name;
      std::ranges::move(track.finish(), std::back_inserter(log.stints));
    }
    log.events = process.events.finish();
    if (!log.stints.empty() || !log.events.empty()) timeline.processes.push_back(std::move(log));
  }
}

std::vector<CheckpointEvent> checkpoints_in(const Timeline& timeline) {
  std::vector<CheckpointEvent> checkpoints;
  for (const ProcessLog& process : timeline.processes) {
    for (const TimedEvent& event : process.events) {
      if (event.kind == EventKind::save || event.kind == EventKind::restore) checkpoints.push_back(event.facts);
    }
  }
  return checkpoints;
}

}  // namespace shakedown::evidence
