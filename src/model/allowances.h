// A test's `compare`: what `--against` holds a change to. What is left unsaid is judged as by `diff`.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/json_fwd.h"

namespace shakedown {

// An equivalent program may need more memory. This is what the history allows, which judges no comparison.
inline constexpr double kEquivalentDeviceMemoryGrowth = 0.01;
// What memory may grow by where the HLO is only reported, and the test does not say.
inline constexpr double kUsualDeviceMemoryGrowth = 0.02;
inline constexpr double kUsualPeakMemoryGrowth = 0.25;

struct Allowances {
  bool hlo_must_be_same = false;
  std::set<std::string> reported;  // "hlo", "loss", "arrays" or a metric: shown, and never a reason to fail
  std::optional<double> loss_tolerance;
  std::optional<double> array_tolerance;
  std::map<std::string, double> max_change;  // by metric, as a share of the old side's value

  bool operator==(const Allowances&) const = default;
};

void to_json(Json& json, const Allowances& value);
void from_json(const Json& json, Allowances& value);

}  // namespace shakedown
