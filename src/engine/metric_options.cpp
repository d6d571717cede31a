#include "engine/metric_options.h"

namespace shakedown::engine {

evidence::MetricOptions metric_options(const JobSpec& job, std::optional<Time> written_since) {
  evidence::MetricOptions options{job.checks.warmup, job.checks.metrics, job.checks.formats, written_since};
  for (const auto& [name, bounds] : job.checks.expect) {
    options.rules.try_emplace(name);
    if (bounds.min && !bounds.max) options.bounded_below.insert(name);
  }
  return options;
}

}  // namespace shakedown::engine
