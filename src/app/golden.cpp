#include "app/golden.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/run.h"
#include "base/error.h"
#include "base/text.h"
#include "engine/against/measured_run.h"
#include "engine/approvals/facts.h"
#include "engine/golden/check.h"
#include "engine/golden/file.h"
#include "engine/job_metrics.h"
#include "engine/metric_options.h"
#include "evidence/metrics/collector.h"

namespace shakedown::app {
namespace {

fs::path last_output_of(const JobRecord& job) { return job.attempt_folder(job.attempts.back().number); }

// The store keeps at most 1,000 points of each, and nothing but the store has what Shakedown measured itself.
std::vector<Metric> whole_metrics_of(const JobRecord& job) {
  std::vector<Metric> metrics = engine::stored_metrics(job);
  Measurements read =
      engine::measure_job_paths(job.spec, std::array{job.folder.string()}, engine::metric_options(job.spec));
  for (Metric& metric : read.metrics) {
    const auto stored = std::ranges::find(metrics, metric.name, &Metric::name);
    (stored == metrics.end() ? metrics.emplace_back() : *stored) = std::move(metric);
  }
  return metrics;
}

void require_sound(const JobRecord& job) {
  const bool missed_only_golden = job.failure && engine::is_golden_failure(job.spec, *job.failure);
  if (!job.verdict || !(engine::passed_by_itself(job) || missed_only_golden))
    reject("{} did not pass, so its values are not golden; see `shakedown status --job {}`", job.spec.name, job.id);
  if (job.spec.work.source.empty() || !fs::exists(last_output_of(job)))
    reject("the files of job {} are not here; leave out --run to run it again", job.id);
}

// Writes the first job's values into a copy of the suite's golden files, and holds the other jobs to them there.
GoldenUpdate draft_golden(const std::vector<const JobRecord*>& jobs, const fs::path& drafts) {
  const JobRecord& first = *jobs.front();
  const fs::path file = engine::golden_file_of(first.spec);
  const fs::path draft = drafts / first.spec.checks.golden;
  make_folders(draft.parent_path());
  if (fs::exists(file)) fs::copy_file(file, draft);
  const auto found = evidence::arrays::find_arrays(last_output_of(first), first.spec.checks.collect);
  if (!found.damage.empty()) reject("{}", found.damage.front());
  GoldenUpdate update{first.spec.checks.golden, first.id,
                      engine::write_golden(draft, whole_metrics_of(first), found.arrays)};
  for (const JobRecord* job : jobs) {
    JobSpec spec = job->spec;
    spec.work.source = drafts;
    spec.checks.golden_is_being_written = false;
    if (const auto failure = engine::check_golden(spec, whole_metrics_of(*job), last_output_of(*job))) {
      reject(
          "{} does not keep to the values of {}: {}; give each job a file of its own, with ${{{{ matrix.AXIS }}}} in "
          "\"golden\"",
          spec.name, first.spec.name, failure->evidence[0].text);
    }
  }
  return update;
}

}  // namespace

OpenRun start_golden_run(Session& session, const suite::Plan& plan, const std::map<std::string, std::string>& vars) {
  suite::PlanOptions options{.now = current_time()};
  for (size_t index = 0; index < plan.jobs().size(); ++index) {
    if (!plan.spec(index, [](size_t) { return ""; }).checks.golden.empty())
      options.names.push_back(plan.jobs()[index].name);
  }
  if (options.names.empty()) reject("no selected test has golden values; give one \"golden: golden/NAME.json\"");
  const auto unheld = [](JobSpec& job) { job.checks.golden_is_being_written = true; };
  return start_run(session, plan.again(options), {.vars = vars, .purpose = Purpose::experiment, .adjust = unheld});
}

std::vector<GoldenUpdate> update_golden(const RunRecord& run) {
  std::map<fs::path, std::vector<const JobRecord*>> jobs_by_file;
  for (const JobRecord& job : run.jobs) {
    if (job.spec.checks.golden.empty() || job.spec.work.compile_only) continue;
    require_sound(job);
    jobs_by_file[engine::golden_file_of(job.spec)].push_back(&job);
  }
  if (jobs_by_file.empty()) reject("no job of run {} has golden values", run.id);

  const TempFolder drafts(run.home);
  std::vector<GoldenUpdate> updates;
  try {
    for (const auto& [file, jobs] : jobs_by_file) updates.push_back(draft_golden(jobs, drafts.path()));
  } catch (const InputError& error) {
    reject("{}", replace_all(error.what(), drafts.path().native() + "/", ""));
  }
  auto update = updates.begin();
  for (const auto& [file, jobs] : jobs_by_file) {
    const fs::path draft = drafts.path() / update->file;
    update++->changed = engine::golden_digest(draft) != engine::golden_digest(file);
    make_folders(file.parent_path());
    if (const fs::path arrays = engine::arrays_beside(draft); fs::exists(arrays))
      write_file(engine::arrays_beside(file), MappedFile(arrays).bytes());
    write_file(file, read_file(draft));
  }
  return updates;
}

}  // namespace shakedown::app
