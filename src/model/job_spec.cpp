#include "model/job_spec.h"

#include <cmath>

#include "base/text.h"
#include "model/stored.h"

namespace shakedown {
namespace {

void axis_fields(auto& axis, const auto& field) {
  field("axis", axis.axis);
  field("value", axis.value);
  field("literal", axis.literal);
  field("in_name", axis.in_name);
}

void metric_fields(auto& metric, const auto& field) {
  field("pattern", metric.pattern);
  field("better", metric.better);
  field("aggregate", metric.aggregate);
}

void expectation_fields(auto& expectation, const auto& field) {
  field("min", expectation.min);
  field("max", expectation.max);
}

void quarantine_fields(auto& quarantine, const auto& field) {
  field("reason", quarantine.reason);
  field("until", quarantine.until);
}

void interrupt_fields(auto& interrupt, const auto& field) {
  field("host", interrupt.host);
  field("at_step", interrupt.at_step);
}

void job_fields(auto& job, const auto& field) {
  field("name", job.name);
  field("test", job.test);
  field("matrix", job.matrix);
  field("stack", job.work.stack);
  field("target", job.where.target);
  field("accelerator", job.where.accelerator);
  field("hardware", job.where.hardware);
  field("hosts", job.where.hosts);
  field("slices", job.where.slices);
  field("processes", job.where.processes);
  field("mpi", job.where.mpi);
  field("cpu", job.where.resources.cpu);
  field("memory", job.where.resources.memory);
  field("source", job.work.source);
  field("workdir", job.work.workdir);
  field("setup", job.work.setup);
  field("run", job.work.run);
  field("env", job.work.env);
  field("secrets", job.work.secrets);
  field("collect_include", job.checks.collect.include);
  field("collect_exclude", job.checks.collect.exclude);
  field("steps", job.checks.steps);
  field("warmup", job.checks.warmup);
  field("resume_steps", job.work.resume_steps);
  field("resume_run", job.work.resume_run);
  field("timeout", job.checks.timeout);
  field("stall", job.checks.stall);
  field("queue_timeout", job.where.queue_timeout);
  field("retries", job.checks.retries);
  field("confirm", job.checks.confirm);
  field("metrics", job.checks.metrics);
  field("expect", job.checks.expect);
  field("quarantine", job.checks.quarantine);
  field("interrupt", job.work.interrupt);
  field("signatures", job.checks.signatures);
  field("formats", job.checks.formats);
  field("owner", job.owner);
  field("tags", job.tags);
}

Json axis_json(const AxisValue& axis) {
  if (!axis.literal) return axis.value;
  if (axis.value == "true" || axis.value == "false") return axis.value == "true";
  if (const auto whole = parse_int(axis.value)) return *whole;
  const auto number = parse_double(axis.value);
  return number && std::isfinite(*number) ? Json(*number) : Json(axis.value);
}

}  // namespace

Json matrix_json(const Matrix& matrix) {
  Json json = Json::object();
  for (const AxisValue& axis : matrix) json[axis.axis] = axis_json(axis);
  return json;
}

SHAKEDOWN_STORED(AxisValue, axis_fields)
SHAKEDOWN_STORED(MetricRule, metric_fields)
SHAKEDOWN_STORED(Expectation, expectation_fields)
SHAKEDOWN_STORED(Quarantine, quarantine_fields)
SHAKEDOWN_STORED(Interrupt, interrupt_fields)
SHAKEDOWN_STORED(JobSpec, job_fields)

}  // namespace shakedown
