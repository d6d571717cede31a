// When each process of a job took its steps, saved and restored, as far as its log shows.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/enums.h"
#include "model/checkpoints.h"

namespace shakedown {

struct LineMoment {
  int64_t line = 0;
  std::optional<double> time;  // in seconds since 1970
};

struct TimedStep {
  int64_t step = 0;
  LineMoment at;
};

// One kind of step line. The higher the rank, the surer it is that they count the training's steps.
struct StepSource {
  int rank = 0;
  uintptr_t id = 0;

  auto operator<=>(const StepSource&) const = default;
};

// Rising steps, with no restart among them.
struct Stint {
  StepSource source;
  int64_t origin = 1;            // the number of a training's first step
  std::vector<TimedStep> steps;  // the first few, an even sample, and the last
  int64_t lines = 0;
  bool announced = false;  // a line before it says that the process restored, or started again
  std::optional<int64_t> restored;
  std::optional<double> first_loss;
  std::optional<double> first_step_time;
};

// `start` is that of the training loop, and `restart` that of the program.
enum class EventKind { save, restore, compile, start, restart };
constexpr auto words_of(EventKind) { return enum_words("save", "restore", "compile", "start", "restart"); }

struct TimedEvent {
  EventKind kind = EventKind::save;
  CheckpointEvent facts;
  std::optional<LineMoment> began;  // only if no step came before its end
  std::optional<LineMoment> ended;

  // As a line gives it, or else from line to line.
  std::optional<double> seconds() const {
    if (facts.seconds || !began || !ended || !began->time || !ended->time) return facts.seconds;
    return *ended->time >= *began->time ? std::optional(*ended->time - *began->time) : std::nullopt;
  }
};

struct ProcessLog {
  std::string file;
  std::optional<int> host;
  std::optional<double> first_time;  // of any of its lines
  std::optional<double> last_time;
  std::vector<Stint> stints;
  std::vector<TimedEvent> events;
};

struct Timeline {
  std::vector<ProcessLog> processes;
  std::string overflow;  // a file with more restarts or events than are kept
};

}  // namespace shakedown
