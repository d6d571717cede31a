#include "engine/metric_options.h"

namespace shakedown::engine {

evidence::MetricOptions metric_options(const JobSpec& job, std::optional<Time> written_since) {
  evidence::MetricOptions options{job.checks.warmup, job.checks.metrics, job.checks.formats, written_since};
  options.expect = job.checks.expect;
  options.follows_an_attempt = written_since.has_value();
  options.steps = job.checks.steps;
  options.dimensions = job.checks.dimensions;
  options.unsteady_dimensions = job.checks.unsteady_dimensions;
  return options;
}

}  // namespace shakedown::engine
