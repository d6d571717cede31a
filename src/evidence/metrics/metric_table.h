// The metrics that one job has named, and what is known of each.
#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "evidence/metrics/formats.h"

namespace shakedown::evidence {

enum class MetricRole : uint8_t { other, loss, step_time, speed };

struct MetricTraits : MetricName {
  MetricRole role = MetricRole::other;
  Better better = Better::unknown;

  bool is_worse(double value, double other) const {
    if (std::isfinite(value) != std::isfinite(other)) return std::isfinite(other);
    return better == Better::higher ? value < other : value > other || std::isnan(value);
  }
};

class MetricTable {
 public:
  // The options must outlive it.
  MetricTable(const FormatCatalogue& catalogue, const MetricOptions& options);

  // Nothing once there are too many names.
  std::optional<MetricId> id_of(std::string_view name);
  const MetricTraits& operator[](MetricId id) const { return all_[id]; }
  const std::vector<MetricTraits>& all() const { return all_; }
  bool has_overflowed() const { return overflowed_; }

 private:
  void add(const MetricName& name);

  const MetricOptions& options_;
  std::vector<MetricTraits> all_;
  std::map<std::string, MetricId, std::less<>> ids_;
  bool overflowed_ = false;
};

}  // namespace shakedown::evidence
