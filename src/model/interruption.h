// The interruptions that a test asks for, and what became of each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/enums.h"
#include "base/json_fwd.h"
#include "base/time.h"
#include "model/failure.h"

namespace shakedown {

enum class Disruption { signal, evict, drain };
constexpr auto words_of(Disruption) { return enum_words("signal", "evict", "drain"); }

enum class Recovery { new_attempt, in_place };
constexpr auto words_of(Recovery) { return enum_words("new-attempt", "in-place"); }

// One entry of a test's `interrupt`. It is due once the one before has landed, and its own conditions hold.
struct Interrupt {
  std::string role;
  int host = 0;  // within the role, if one is named
  std::optional<int64_t> at_step;
  std::string at_log;
  std::optional<Duration> after;  // from when the other conditions hold
  Disruption way = Disruption::signal;
  std::string signal = "SIGKILL";
  std::optional<Duration> grace;  // until what has outlived the signal is killed
  std::string process;            // a text in the command of those that are hit; empty: all of the host's

  // "SIGTERM", "evict" or "drain".
  std::string how() const { return way == Disruption::signal ? signal : std::string(name_of(way)); }
  bool operator==(const Interrupt&) const = default;
};

// Stored before it is carried out. One that does not land is tried again in the next attempt, if there is one.
struct Interruption {
  int number = 1;  // in the test's list
  int attempt = 1;
  int host = 0;  // of the whole job
  std::string how;
  Time at;
  std::optional<int64_t> step;  // how many the logs showed by then
  std::vector<int64_t> lines;   // that each host's log had by then; only where the attempt goes on
  bool landed = false;
  std::string note;                      // why it did not land
  std::optional<int64_t> restored_step;  // of the checkpoint that the job then said it had restored
  std::optional<int64_t> resumed_step;   // the first that it then logged

  bool operator==(const Interruption&) const = default;
};
using Interruptions = std::vector<Interruption>;

// In the folder of an attempt that an interruption ended, and cited first by its failure.
inline constexpr const char* kInterruptedName = "interrupted";
// Such an ending uses up no retry, and says nothing against a machine or a target.
inline bool is_planned(const Failure& failure) {
  return failure.cause == Cause::preempted && !failure.evidence.empty() && failure.evidence[0].file == kInterruptedName;
}

// As they are stored.
void to_json(Json& json, const Interrupt& value);
void from_json(const Json& json, Interrupt& value);
void to_json(Json& json, const Interruption& value);
void from_json(const Json& json, Interruption& value);

}  // namespace shakedown
