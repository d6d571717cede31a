#include "model/guesses.h"

#include <algorithm>

#include "model/metric_kinds.h"

namespace shakedown {

bool relies_on_guess(const JobSpec& job, std::string_view metric) {
  const std::string_view kind = metric_kind(metric);
  const Checks& checks = job.checks;
  if (std::ranges::any_of(checks.expect, [&](const auto& bound) { return metric_kind(bound.first) == kind; }))
    return true;
  if (checks.compare && checks.compare->max_change.contains(std::string(kind))) return true;
  return kind == "loss" && (!checks.golden.empty() || (checks.compare && checks.compare->loss_tolerance) ||
                            !job.work.interrupts.empty() || job.work.resume_steps);
}

bool is_idle_guess(const JobSpec& job, const Metric& metric) {
  return !metric.guessed_by.empty() && !relies_on_guess(job, metric.name);
}

}  // namespace shakedown
