// Where a job's time went, from its first submission to its end.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/enums.h"
#include "base/json_fwd.h"
#include "base/time.h"

namespace shakedown {

enum class TimeUse { progress, queueing, start_up, compiling, saving, restoring, lost_steps, other };
constexpr auto words_of(TimeUse) {
  return enum_words("progress", "queueing", "start_up", "compiling", "saving", "restoring", "lost_steps", "other");
}
inline constexpr size_t kTimeUses = 8;

struct Goodput {
  struct Span {
    TimeUse use = TimeUse::other;
    double seconds = 0;
  };

  std::array<double, kTimeUses> seconds{};  // by TimeUse
  std::vector<Span> spans;                  // in order, to draw; where they are many, neighbours are gathered by use
  int64_t restarts = 0;
  int64_t lost_steps = 0;
  std::string problem;  // why there are no spans, though there were steps

  bool empty() const { return spans.empty() && problem.empty(); }
  double of(TimeUse use) const { return seconds.at(static_cast<size_t>(use)); }
  double total() const;
};

// By the launcher's clock.
struct AttemptTimes {
  Time submitted;
  std::optional<Time> started;
  std::optional<Time> ended;
};

// As it is stored and printed; null if it is empty.
void to_json(Json& json, const Goodput& goodput);
void from_json(const Json& json, Goodput& goodput);

}  // namespace shakedown
