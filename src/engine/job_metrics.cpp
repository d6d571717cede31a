#include "engine/job_metrics.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "judge/roles.h"
#include "model/roles.h"

namespace shakedown::engine {

JobMetrics::JobMetrics(const JobSpec& job, const evidence::MetricOptions& options) : job_(job) {
  while (collectors_.size() < std::max<size_t>(1, job.roles.size())) collectors_.emplace_back(options);
}

evidence::MetricCollector& JobMetrics::of(std::optional<int> host) {
  if (job_.roles.empty()) return collectors_[0];
  return collectors_[host ? role_of_host(job_, *host) : judge::roles_by_weight(job_).front()];
}

// That of the role that trains, so that a busy service hides no hang.
evidence::StepProgress JobMetrics::progress() const {
  for (const size_t role : judge::roles_by_weight(job_)) {
    evidence::StepProgress made = collectors_[role].progress();
    // A service promises no further step, so it is no surer than a guess that the job is in training.
    made.guessed |= job_.roles[role].service;
    if (made.step_lines > 0) return made;
  }
  return collectors_[0].progress();
}

std::vector<evidence::StepProgress> JobMetrics::progress_of_roles() const {
  std::vector<evidence::StepProgress> made(collectors_.size());
  std::ranges::transform(collectors_, made.begin(), &evidence::MetricCollector::progress);
  return made;
}

void JobMetrics::read_files(std::span<const evidence::FoundFile> files) {
  std::map<evidence::MetricCollector*, std::vector<evidence::FoundFile>> by_role;
  for (const evidence::FoundFile& file : files) by_role[&of(file.host)].push_back(file);
  for (const auto& [collector, its] : by_role) collector->read_files(its);
}

Measurements JobMetrics::finish(std::vector<evidence::HostLoss>* host_losses) {
  if (job_.roles.empty()) return collectors_[0].finish(host_losses);
  std::vector<Measurements> of_roles(collectors_.size());
  for (size_t role = 0; role < collectors_.size(); ++role) {
    std::vector<evidence::HostLoss> losses;
    of_roles[role] = collectors_[role].finish(host_losses != nullptr ? &losses : nullptr);
    if (host_losses != nullptr) std::ranges::move(losses, std::back_inserter(*host_losses));
  }
  return judge::join_roles(job_, std::move(of_roles));
}

std::vector<Measurements> JobMetrics::finish_roles() {
  std::vector<Measurements> of_roles(collectors_.size());
  for (size_t role = 0; role < collectors_.size(); ++role) of_roles[role] = collectors_[role].finish();
  return of_roles;
}

Measurements measure_job_paths(const JobSpec& job, std::span<const std::string> paths, evidence::MetricOptions options,
                               std::vector<evidence::HostLoss>* host_losses) {
  if (job.roles.empty()) return evidence::measure_paths(paths, options, host_losses, job.checks.collect);
  Doubts doubts;
  options.keep_host_losses = host_losses != nullptr;
  JobMetrics metrics(job, options);
  metrics.read_files(evidence::find_files(paths, job.checks.collect).keeping(doubts));
  Measurements measured = metrics.finish(host_losses);
  std::ranges::move(doubts, std::back_inserter(measured.doubts));
  return measured;
}

}  // namespace shakedown::engine
