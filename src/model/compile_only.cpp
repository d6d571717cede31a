#include "model/compile_only.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/json.h"
#include "base/text.h"
#include "model/metric_kinds.h"
#include "model/names.h"
#include "model/roles.h"

namespace shakedown {
namespace {

bool is_given_by_compiling(std::string_view metric) {
  const JudgedMetric* known = judged_metric(metric);
  return (known != nullptr && known->exact) || metric == "compile_time" || metric == kStepTimeEstimate;
}

// `steps` stays, since scripts read it. It is not checked.
void drop_checks_that_need_a_run(JobSpec& job) {
  Checks& checks = job.checks;
  std::vector<std::string>& dropped = checks.not_made = {"finite loss", "speed"};
  const auto drop_keys = [&](auto& by_metric, std::string_view what) {
    std::erase_if(by_metric, [&](const auto& entry) {
      if (is_given_by_compiling(entry.first)) return false;
      dropped.push_back(fmt::format("{} {}", what, entry.first));
      return true;
    });
  };
  if (checks.steps) dropped.emplace_back("steps");
  drop_keys(checks.expect, "expect");
  if (checks.compare) {
    drop_keys(checks.compare->max_change, "compare");
    if (std::exchange(checks.compare->loss_tolerance, std::nullopt)) dropped.emplace_back("compare loss");
  }
  if (!std::exchange(checks.golden, "").empty()) dropped.emplace_back("golden");
  if (std::exchange(job.work.resume_steps, std::nullopt)) dropped.emplace_back("resume");
  if (!std::exchange(job.work.interrupts, {}).empty()) dropped.emplace_back("interrupt");
  if (!std::exchange(checks.expect_log, {}).empty()) dropped.emplace_back("expect_log");
  if (!std::exchange(checks.expect_files, {}).empty()) dropped.emplace_back("expect_files");
  checks.metrics.clear();
  checks.collect = {};
  // A compiler prints nothing for minutes.
  checks.stall.reset();
}

// JAX's extras for the chip's compiler. The target's own hold, so that the lock is the real job's, unless they count
// on a CUDA that only the target has.
std::vector<std::string> extras_for_compiling(const Placement& where) {
  if (!where.hardware || where.hardware->chip.compile_target.empty()) return {};
  const Json target = parse_json(where.hardware->chip.compile_target, "a chip");
  if (target.at("platform") == "cpu" || target.at("compiler") == "cpu") return {};
  std::vector<std::string> extras = where.target.extras.value_or(std::vector<std::string>());
  for (std::string& extra : extras) extra = replace_all(replace_all(extra, "-local", ""), "_local", "");
  const bool is_tpu = target.at("platform") == "tpu";
  const auto is_plug_in = [&](const std::string& extra) { return extra.starts_with(is_tpu ? "tpu" : "cuda"); };
  if (std::ranges::none_of(extras, is_plug_in)) extras.emplace_back(is_tpu ? "tpu" : "cuda12");
  return extras;
}

}  // namespace

std::string history_name(const JobSpec& job) {
  return job.work.compile_only ? std::string(kCompileOnlyPrefix) + job.name : job.name;
}

std::string series_of(const JobSpec& job) { return canonical_name(history_name(job)); }

// A role's own script would wait for the others.
bool is_never_compiled(const JobSpec& job) {
  return job.work.compile == "false" || (job.work.compile.empty() && !job.roles.empty());
}

bool has_a_step_to_compile(const JobSpec& job) {
  return !is_never_compiled(job) &&
         (job.work.compile_only || job.where.hardware || job.checks.steps || !job.work.compile.empty());
}

JobSpec as_compile_only(JobSpec job) {
  if (std::exchange(job.work.compile_only, true)) return job;
  const auto workers = job.where.pathways ? std::optional(role_job(job, 1).where) : std::nullopt;
  if (!job.roles.empty()) job = role_job(job, leading_role(job));
  if (workers) job.where = *workers;
  const std::string script = std::exchange(job.work.compile, "");
  if (!script.empty() && script != "true") job.work.run = script;
  job.work.resume_run.clear();
  for (const FixtureSpec& fixture : std::exchange(job.work.fixtures, {})) {
    for (const std::string& secret : fixture.secrets) job.work.env[secret] = std::nullopt;
  }
  for (const std::string& secret : std::exchange(job.work.secrets, {})) job.work.env[secret] = std::nullopt;
  drop_checks_that_need_a_run(job);
  const Placement real = std::move(job.where);
  job.where = {.target = {.extras = extras_for_compiling(real)},
               .accelerator = real.accelerator,
               .hardware = real.hardware,
               .compiled_for = CompiledFor{real.hosts, real.slices, real.processes}};
  return job;
}

std::string compiled_for_text(const Placement& where) {
  const CompiledFor shape = where.compiled_for.value_or(CompiledFor());
  if (!where.hardware) return "the CPU";
  const std::string slices = count_of(shape.slices, "slice") + " of ";
  if (where.hardware->tpu) return (shape.slices > 1 ? slices : "") + where.accelerator;
  return fmt::format("{}{} of {}", shape.slices > 1 ? slices : "", count_of(shape.hosts, "host"), where.accelerator);
}

}  // namespace shakedown
