#include "engine/metric_options.h"

namespace shakedown::engine {

evidence::MetricOptions metric_options(const JobSpec& job, bool follows_an_attempt) {
  evidence::MetricOptions options{job.checks.warmup, job.checks.metrics, job.checks.formats};
  options.expect = job.checks.expect;
  options.follows_an_attempt = follows_an_attempt;
  options.steps = job.checks.steps;
  options.dimensions = job.checks.dimensions;
  options.unsteady_dimensions = job.checks.unsteady_dimensions;
  return options;
}

}  // namespace shakedown::engine
