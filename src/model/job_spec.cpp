#include "model/job_spec.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "base/text.h"
#include "model/stored.h"

namespace shakedown {
namespace {

void job_fields(auto& value, const auto& field) {
  SHAKEDOWN_FIELDS(name, test, matrix, work.stack, where.target, where.accelerator, where.hardware, where.hosts,
                   where.slices, where.processes, where.mpi, where.resources.cpu, where.resources.memory, work.source,
                   work.workdir, work.setup, work.run, work.env, work.secrets);
  field("roles", value.roles);
  field("pathways", value.where.pathways);
  SHAKEDOWN_FIELDS(work.fixtures, work.first_host_only, checks.expect_files, checks.case_slowdown);
  SHAKEDOWN_FIELDS(work.interrupts, work.recovery, checks.expect_log);
  // The first release stored its one interruption under this key.
  if constexpr (!std::is_const_v<std::remove_reference_t<decltype(value)>>) {
    std::optional<Interrupt> only;
    field("interrupt", only);
    if (only) value.work.interrupts = {*only};
  }
  field("collect_include", value.checks.collect.include);
  field("collect_exclude", value.checks.collect.exclude);
  SHAKEDOWN_FIELDS(checks.steps, checks.warmup, work.resume_steps, work.resume_run, checks.timeout, checks.stall,
                   where.queue_timeout, checks.retries, checks.confirm, checks.metrics, checks.expect,
                   checks.quarantine, checks.signatures, checks.formats, owner, tags);
  SHAKEDOWN_FIELDS(checks.dimensions, checks.unsteady_dimensions, checks.strict, checks.allow, work.compile,
                   work.compile_only, where.compiled_for, checks.not_made);
  SHAKEDOWN_FIELDS(checks.quarantined_cases, checks.may_fail, checks.compare, checks.golden,
                   checks.golden_is_being_written, checks.base_source, paths);
}

void role_fields(auto& value, const auto& field) {
  SHAKEDOWN_FIELDS(name, run, command, setup, workdir, env, stack, image, accelerator, hardware, hosts, slices,
                   processes, mpi, resources.cpu, resources.memory, service, port, needs, ready.http, ready.log,
                   ready.timeout_ms);
  field("ready_port", value.ready.port);
}

Json axis_json(const AxisValue& axis) {
  if (!axis.literal) return axis.value;
  if (axis.value == "true" || axis.value == "false") return axis.value == "true";
  if (const auto whole = parse_int(axis.value)) return *whole;
  const auto number = parse_double(axis.value);
  return number && std::isfinite(*number) ? Json(*number) : Json(axis.value);
}

}  // namespace

bool Checks::allows(const Doubt& doubt) const { return std::ranges::count(allow, name_of(doubt.kind)) > 0; }

const Quarantine* Checks::quarantine_of(const std::string& test_case) const {
  for (const auto& [glob, its] : quarantined_cases) {
    // Brackets hold a case's parameters, so they stand for themselves.
    if (glob_matches(replace_all(glob, "[", "[[]"), test_case)) return &its;
  }
  return nullptr;
}

Json matrix_json(const Matrix& matrix) {
  Json json = Json::object();
  for (const AxisValue& axis : matrix) json[axis.axis] = axis_json(axis);
  return json;
}

SHAKEDOWN_STORED(AxisValue, axis, value, literal, in_name)
SHAKEDOWN_STORED(MetricRule, pattern, better, aggregate, formula)
SHAKEDOWN_STORED(CaseSlowdown, share, seconds)
SHAKEDOWN_STORED(Expectation, min, max)
SHAKEDOWN_STORED(Quarantine, reason, until)
SHAKEDOWN_STORED(Allowances, hlo_must_be_same, reported, loss_tolerance, array_tolerance, max_change)
SHAKEDOWN_STORED(Pathways, scratch, elastic_slices, restarts)
SHAKEDOWN_STORED(CompiledFor, hosts, slices, processes)
SHAKEDOWN_STORED(LogExpectation, patterns, min, max, saved_steps, file, role, host, each_host, last_attempt)
SHAKEDOWN_STORED_BY(Role, role_fields)
SHAKEDOWN_STORED_BY(JobSpec, job_fields)

}  // namespace shakedown
