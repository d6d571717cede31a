// The metrics that one job has named, and what is known of each.
#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "evidence/metrics/formats.h"
#include "model/doubt.h"

namespace shakedown::evidence {

inline constexpr size_t kMostMetricNames = 5000;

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
  // The same metric of one result row; `row` is "[task=mmlu]".
  std::optional<MetricId> row_of(MetricId metric, std::string_view row);
  // "eval/loss" for "loss", and likewise for all that a training logs as it steps. Any other metric stays itself.
  std::optional<MetricId> in_evaluation(MetricId metric);

  const MetricTraits& operator[](MetricId id) const { return all_[id]; }
  const std::vector<MetricTraits>& all() const { return all_; }
  // The first name that found no room; none if all did.
  const std::optional<std::string>& first_left_out() const { return first_left_out_; }
  // The metrics of which a result row found none.
  const std::set<std::string>& rows_left_out() const { return rows_left_out_; }

 private:
  void add(const MetricName& name);
  bool has_room_for(std::string_view name);

  const MetricOptions& options_;
  std::vector<MetricTraits> all_;
  std::map<std::string, MetricId, std::less<>> ids_;
  std::map<std::pair<MetricId, std::string>, MetricId> row_ids_;
  std::optional<std::string> first_left_out_;
  std::set<std::string> rows_left_out_;
};

// For a doubt that may hide any metric that has a bound.
Stakes stakes_of_bounds(const MetricOptions& options);

// Whether a metric is canonical, or the suite names it.
bool is_asked_for(std::string_view name, const MetricOptions& options);

}  // namespace shakedown::evidence
