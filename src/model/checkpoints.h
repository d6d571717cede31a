// The saves and restores that a job's logs tell of.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/citation.h"

namespace shakedown {

// One process's lines about one save or restore.
struct CheckpointEvent {
  enum class Kind { save, restore };

  Kind kind = Kind::save;
  std::optional<int64_t> step;  // as the framework numbers it, which is as its step lines do
  std::string directory;
  std::optional<double> seconds;  // that training waited, where a line says so
  bool stored = false;            // a line says that the save is whole; one in the background may never be
  bool emergency = false;
  std::optional<int64_t> step_before;  // of the process's last step line before it, in this log
  std::optional<int64_t> step_after;   // and of its next
  std::optional<int> host;
  Citation citation;
};

}  // namespace shakedown
