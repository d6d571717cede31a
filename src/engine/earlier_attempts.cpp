#include "engine/earlier_attempts.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/metric_options.h"
#include "model/metric_kinds.h"
#include "model/records.h"
#include "protocol/attempt.h"

namespace shakedown::engine {

fs::path cited_folder(const backend::Launch& launch, int attempt) {
  return attempt == launch.attempt ? fs::path() : attempt_folder("..", attempt);
}

JobMetrics read_attempt(const backend::Launch& launch, int attempt) {
  const fs::path folder = attempt_folder(launch.folder.parent_path(), attempt);
  const fs::path cited_as = cited_folder(launch, attempt);
  JobMetrics metrics(launch.job, metric_options(launch.job));
  std::vector<evidence::FoundFile> logs;
  for (int host = 0; host < launch.job.where.total_hosts(); ++host) {
    const std::string name = protocol::log_name(host);
    std::error_code missing;
    if (fs::file_size(folder / name, missing) > 0 && !missing) logs.push_back({folder / name, cited_as / name, host});
  }
  metrics.read_files(logs);
  const auto own = evidence::OwnFiles::of_attempt(folder);
  for (int host = 0; host < launch.job.where.total_hosts(); ++host) {
    const std::string name = protocol::output_name(host);
    metrics.of(host).read_folder(folder / name, cited_as / name, host, launch.job.checks.collect, own);
  }
  return metrics;
}

Measurements measure_attempt(const backend::Launch& launch, int attempt) {
  return read_attempt(launch, attempt).finish();
}

void add_finished_attempt(const backend::Launch& launch, Measurements& measured) {
  const auto steps = launch.job.checks.steps;
  const auto has_known_steps = [](const Measurements& one) {
    return !one.trainings.empty() && !one.trainings[0].guessed;
  };
  if (!steps || has_known_steps(measured)) return;
  // A known format in any attempt wins over a guess.
  Measurements earlier;
  for (int attempt = launch.attempt - 1; attempt > 0 && !has_known_steps(earlier); --attempt) {
    Measurements one = measure_attempt(launch, attempt);
    if (has_known_steps(one) || (earlier.trainings.empty() && measured.trainings.empty())) earlier = std::move(one);
  }
  const auto is_short = [&](const Training& training) { return training.steps < *steps; };
  if (earlier.trainings.empty() || std::ranges::any_of(earlier.trainings, is_short)) return;

  measured.warnings.push_back(fmt::format("this attempt had no step left to take; the training is judged by {}",
                                          earlier.trainings.back().last_step.file));
  measured.trainings = std::move(earlier.trainings);
  measured.coverage = earlier.coverage;
  if (!measured.non_finite_loss) measured.non_finite_loss = std::move(earlier.non_finite_loss);
  for (TestReport& report : earlier.test_reports) {
    const auto replaces_it = [&](const TestReport& own) {
      return report.place.citation.file.ends_with("/" + own.place.citation.file);
    };
    if (std::ranges::none_of(measured.test_reports, replaces_it)) measured.test_reports.push_back(std::move(report));
  }
  for (Metric& metric : earlier.metrics) {
    const auto own = std::ranges::find(measured.metrics, metric.name, &Metric::name);
    if (own == measured.metrics.end()) {
      measured.metrics.push_back(std::move(metric));
    } else if (judged_metric(metric.name) != nullptr) {
      *own = std::move(metric);
    }
  }
  // An `include` has matched if it did in either attempt.
  const auto is_unmatched = [](const Doubt& doubt) { return doubt.kind == DoubtKind::unmatched_include; };
  std::erase_if(measured.doubts, [&](const Doubt& doubt) {
    return is_unmatched(doubt) && std::ranges::count(earlier.doubts, doubt) == 0;
  });
  std::erase_if(earlier.doubts, is_unmatched);
  std::ranges::move(earlier.doubts, std::back_inserter(measured.doubts));
}

void add_abandoned_trainings(const backend::Launch& launch, Measurements& measured) {
  const JobSpec& job = launch.job;
  if (!job.checks.steps || job.roles.empty() || launch.attempt == 1) return;
  std::vector<bool> trained_later(job.roles.size());
  for (int attempt = launch.attempt; attempt > 0; --attempt) {
    const std::vector<Measurements> of_roles = read_attempt(launch, attempt).finish_roles();
    for (size_t role = 0; role < of_roles.size(); ++role) {
      const std::vector<Training>& trainings = of_roles[role].trainings;
      if (job.roles[role].service || trained_later[role] || trainings.empty() || trainings.back().guessed) continue;
      trained_later[role] = true;
      if (attempt < launch.attempt && trainings.back().steps < *job.checks.steps)
        measured.trainings.push_back(trainings.back());
    }
  }
}

}  // namespace shakedown::engine
