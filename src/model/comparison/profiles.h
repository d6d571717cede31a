// Where the time of a step goes, before and after. Times are seconds a step on one device.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/enums.h"
#include "model/comparison/hlo_source.h"

namespace shakedown {

enum class TimeCategory { compute, collectives, copies, idle };
constexpr auto words_of(TimeCategory) { return enum_words("compute", "collectives", "copies", "idle"); }
inline constexpr std::array kTimeCategories = {TimeCategory::compute, TimeCategory::collectives, TimeCategory::copies,
                                               TimeCategory::idle};

struct TimeChange {
  std::array<double, 2> seconds = {0, 0};
  double noise = 0;  // how large a change could be chance
  bool significant = false;

  double delta() const { return seconds[1] - seconds[0]; }
};

struct OperationChange {
  std::array<std::string, 2> names;  // one is empty if only the other side has it
  std::string module;
  TimeCategory category = TimeCategory::compute;
  HloSource source;
  TimeChange time;
  // Over the whole profile and all devices, as a profile viewer shows them.
  std::array<double, 2> total_seconds = {0, 0};
  std::array<int64_t, 2> counts = {0, 0};
};

struct StepBreakdown {
  std::array<double, 2> steps = {0, 0};
  std::array<double, 2> step_seconds = {0, 0};
  std::array<TimeChange, kTimeCategories.size()> categories;
  // Significant changes first, each group by what it adds to the step.
  std::vector<OperationChange> operations;
};

struct HostBreakdown {
  std::array<std::string, 2> names;
  StepBreakdown breakdown;  // with its first few operations only
};

// A host that computes for longer than the others, which then wait for it.
struct Straggler {
  size_t side = 0;
  std::string host;
  double seconds = 0;
  double usual_seconds = 0;
};

struct ProfileComparison {
  StepBreakdown overall;  // the mean of the hosts
  std::vector<HostBreakdown> hosts;
  std::vector<Straggler> stragglers;
  bool matched_by_graph = true;  // false if some programs had no HLO, so that their operations were matched by name
};

}  // namespace shakedown
