#include "engine/against/measured_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/job_metrics.h"
#include "engine/kept_losses.h"
#include "engine/metric_options.h"
#include "evidence/arrays/files.h"
#include "judge/diff/programs.h"
#include "model/guesses.h"
#include "model/metric_kinds.h"
#include "model/thinning.h"

namespace shakedown::engine {
namespace {

// Stakes are not stored, so they are those of the same doubt in a second reading. Without one, the worst is assumed.
void restore_stakes(Doubt& stored, const Doubts& read_again) {
  const auto twin = std::ranges::find_if(read_again, [&](const Doubt& other) {
    return other.kind == stored.kind && other.line == stored.line &&
           fs::path(other.file).filename() == fs::path(stored.file).filename();
  });
  if (twin != read_again.end()) {
    stored.stakes = twin->stakes;
  } else if (stored.kind == DoubtKind::unread_line || stored.kind == DoubtKind::unread_value ||
             stored.kind == DoubtKind::short_rank) {
    stored.stakes.anything = true;
  }
}

Measurements measure_again(const JobRecord& job, std::vector<evidence::HostLoss>* host_losses) {
  const FileSelection& selection = job.spec.checks.collect;
  if (auto kept = kept_losses(job.folder, selection, host_losses)) return std::move(*kept);
  const evidence::MetricOptions options = metric_options(job.spec, job.attempts.size() > 1);
  Measurements whole = measure_job_paths(job.spec, std::array{job.folder.string()}, options, host_losses);
  const bool has_ended = job.verdict || job.under_review;
  if (host_losses != nullptr && has_ended)
    keep_losses(job.folder, selection, bytes_in(measured_files(job.folder, selection)), whole, *host_losses);
  return whole;
}

MeasuredRun measure_job(const JobRecord& job, std::vector<evidence::HostLoss>* host_losses) {
  MeasuredRun run{stored_metrics(job),
                  {fmt::format("job {}", job.id), job.coverage, job.doubts, job.spec.checks.allow}};
  const auto is_thinned_loss = [](const Metric& metric) {
    return metric_kind(metric.name) == "loss" && metric.count > std::ssize(metric.points);
  };
  Measurements whole;
  if ((host_losses != nullptr || !job.doubts.empty() || std::ranges::any_of(run.metrics, is_thinned_loss)) &&
      fs::exists(job.folder))
    whole = measure_again(job, host_losses);
  for (Metric& metric : whole.metrics) {
    const auto stored = std::ranges::find(run.metrics, metric.name, &Metric::name);
    if (stored != run.metrics.end() && is_thinned_loss(*stored) && metric.count == stored->count)
      stored->points = std::move(metric.points);
  }
  for (const MetricRecord& each : job.metrics) {
    if (each.peaks.empty() || fs::exists(job.folder)) continue;
    // The chart still shows a spike.
    const auto stored = std::ranges::find(run.metrics, each.metric.name, &Metric::name);
    if (stored != run.metrics.end() && is_thinned_loss(*stored))
      stored->points = with_peaks(stored->points, each.peaks);
  }
  for (const MetricRecord& each : job.metrics) {
    if (host_losses == nullptr || each.metric.name != "loss" || !is_idle_guess(job.spec, each.metric)) continue;
    run.warnings.push_back(fmt::format(
        "the loss of job {} is a guess, so it was not compared; name it in `expect`, or give it the pattern '{}'",
        job.id, each.metric.guessed_by));
  }
  for (Doubt& doubt : run.evidence.doubts) restore_stakes(doubt, whole.doubts);
  // An earlier release stored neither.
  if (job.coverage.ranks == 0 && job.doubts.empty() && !job.metrics.empty() && whole.coverage.ranks > 0) {
    run.evidence.coverage = whole.coverage;
    run.evidence.doubts = std::move(whole.doubts);
  }
  return run;
}

fs::path place_of(const SideRun& run, const Doubt& doubt) {
  if (run.job && !run.job->attempts.empty())
    return run.job->attempt_folder(run.job->attempts.back().number) / doubt.file;
  return run.path / doubt.file;
}

}  // namespace

MeasuredRun measure_run(const SideRun& run, const evidence::MetricOptions& options,
                        std::vector<evidence::HostLoss>* host_losses) {
  if (run.job) return measure_job(*run.job, host_losses);
  const std::string name = run.path.string();
  MeasuredRun result{.evidence = {name}};
  // The warning about a file that is not read comes with the side's programs.
  std::vector<std::string> unread;
  if (!fs::is_directory(run.path) &&
      (!evidence::programs::find_program_files(run.path, unread).empty() || !unread.empty()))
    return result;
  if (!fs::is_directory(run.path) && evidence::arrays::is_array_file(name)) return result;
  Measurements measured = evidence::measure_paths(std::array{name}, options, host_losses);
  for (const std::string& warning : measured.warnings) result.warnings.push_back(fmt::format("{}: {}", name, warning));
  for (const Metric& metric : measured.metrics) {
    if (host_losses == nullptr || metric.name != "loss" || metric.guessed_by.empty()) continue;
    result.warnings.push_back(
        fmt::format("{}: the loss is a guess; --loss-pattern '{}' reads the same lines", name, metric.guessed_by));
  }
  // The curve no longer shows it if a restart replaced that point.
  if (const auto& place = measured.non_finite_loss) {
    result.obstacle =
        fmt::format("the loss of {} was not finite at {}:{}", name, place->citation.file, place->citation.line);
  }
  result.metrics = std::move(measured.metrics);
  result.evidence = {name, measured.coverage, std::move(measured.doubts)};
  return result;
}

void raise_stakes_of_unread_files(const SideRun& run, const SideRun& other, Doubts& doubts) {
  for (Doubt& doubt : doubts) {
    if (doubt.kind != DoubtKind::unread_file || doubt.stakes.anything || judge::is_about_an_empty_file(doubt)) continue;
    const std::array files = {place_of(run, doubt), place_of(other, doubt)};
    std::error_code error;
    doubt.stakes.anything = !fs::is_regular_file(files[0], error) || !fs::is_regular_file(files[1], error) ||
                            MappedFile(files[0]).bytes() != MappedFile(files[1]).bytes();
  }
}

judge::RunMetrics stored_metrics(const JobRecord& job) {
  judge::RunMetrics metrics;
  for (const MetricRecord& each : job.metrics) {
    if (!is_idle_guess(job.spec, each.metric)) metrics.push_back(each.metric);
  }
  return metrics;
}

judge::RunMetrics metrics_of(const JobRecord& job) { return measure_job(job, nullptr).metrics; }

}  // namespace shakedown::engine
