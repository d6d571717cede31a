#include "engine/logged_mfu.h"

#include <algorithm>
#include <iterator>

#include "model/metric_kinds.h"
#include "model/roles.h"

namespace shakedown::engine {

void add_logged_mfu(const JobSpec& job, Measurements& measured) {
  constexpr std::string_view kRate = "tflops_per_device";
  const auto rule = job.checks.metrics.find("mfu");
  const bool has_pattern = rule != job.checks.metrics.end() && !rule->second.pattern.empty();
  const auto is_mfu = [](const Metric& metric) { return metric_kind(metric.name) == "mfu"; };
  if (!job.where.hardware || has_pattern || std::ranges::any_of(measured.metrics, is_mfu)) return;
  // The rate may be any role's.
  for (const JobSpec& role : role_jobs(job)) {
    if (role.where.hardware && role.where.hardware->chip.name != job.where.hardware->chip.name) return;
  }
  const auto peak = job.where.hardware->chip.peak_flops.find("bf16");
  if (peak == job.where.hardware->chip.peak_flops.end() || peak->second <= 0) return;
  std::vector<Metric> shares;
  for (const Metric& rate : measured.metrics) {
    if (metric_kind(rate.name) != kRate || is_row(rate.name)) continue;
    Metric& share = shares.emplace_back(rate);
    share.name.replace(0, kRate.size(), "mfu");
    share.derived = true;
    share.value *= 1e12 / peak->second;
    for (Point& point : share.points) point.value *= 1e12 / peak->second;
  }
  std::ranges::move(shares, std::back_inserter(measured.metrics));
}

}  // namespace shakedown::engine
