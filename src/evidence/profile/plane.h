// The parts of xplane.proto's messages that the reader needs. All views point into the file.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/enums.h"
#include "evidence/hlo/wire.h"

namespace shakedown::evidence::profile {

enum class Stat : uint8_t { other, hlo_op, hlo_module, program_id, run_id, device_ordinal, hlo_category, hlo_proto };
constexpr auto words_of(Stat) {
  return enum_words("", "hlo_op", "hlo_module", "program_id", "run_id", "device_ordinal", "hlo_category", "Hlo Proto");
}

// The values of an event's stats, or of its metadata's.
struct Stats {
  hlo::Field operation;
  hlo::Field module;
  hlo::Field program;
  hlo::Field category;
  std::string_view proto;
  std::optional<uint64_t> run;
  uint64_t device = 0;
};

struct EventKind {
  std::string_view name;
  std::string_view display_name;
  std::string_view message;
};

struct Line {
  std::string_view name;
  int64_t timestamp_ns = 0;
  std::string_view message;
};

struct Event {
  uint64_t kind = 0;
  double offset_ps = 0;
  double duration_ps = 0;
};

class Plane {
 public:
  explicit Plane(std::string_view message, const std::function<void(std::string_view)>& done_with);

  std::string_view name() const { return name_; }
  const std::vector<Line>& lines() const { return lines_; }
  const boost::unordered_flat_map<uint64_t, EventKind>& kinds() const { return kinds_; }
  EventKind kind(uint64_t id) const;

  // Reads the event's stats too, if `stats` is given.
  Event read_event(std::string_view message, Stats* stats) const;
  Stats stats_of(const EventKind& kind) const;
  // A stat's value, whether it is a string, a reference to one, or a number.
  std::string text(const hlo::Field& value) const;

 private:
  struct StatKind {
    std::string_view name;
    Stat stat = Stat::other;
  };

  void read_stat(std::string_view message, Stats& stats) const;

  std::string_view name_;
  std::vector<Line> lines_;
  boost::unordered_flat_map<uint64_t, EventKind> kinds_;
  boost::unordered_flat_map<uint64_t, StatKind> stat_kinds_;
};

// Calls `visit` with each field, and hands what has been passed to `done_with` now and then.
template <typename Visit>
void stream_fields(std::string_view message, const std::function<void(std::string_view)>& done_with, Visit visit) {
  constexpr std::ptrdiff_t kStretch = 2 << 20;
  const char* kept = message.data();
  hlo::FieldReader reader(message);
  for (hlo::Field field; reader.next(field);) {
    visit(field);
    const char* end = field.bytes.data() + field.bytes.size();
    if (end - kept >= kStretch && done_with) done_with({std::exchange(kept, end), end});
  }
}

}  // namespace shakedown::evidence::profile
