// Gathers the measurements of one attempt, with each role's hosts kept apart from the others'.
#pragma once

#include <vector>

#include "evidence/metrics/collector.h"
#include "model/job_spec.h"

namespace shakedown::engine {

class JobMetrics {
 public:
  // The job outlives it.
  JobMetrics(const JobSpec& job, const evidence::MetricOptions& options);

  // For a host's log and files, or with no host for the shared folder.
  evidence::MetricCollector& of(std::optional<int> host);
  evidence::StepProgress progress() const;
  // One for each role, or one in all for a job without roles.
  std::vector<evidence::StepProgress> progress_of_roles() const;
  // Logs and files of any kind.
  void read_files(std::span<const evidence::FoundFile> files);
  Measurements finish(std::vector<evidence::HostLoss>* host_losses = nullptr);
  // In place of finish(). One for each role, or one in all for a job without roles.
  std::vector<Measurements> finish_roles();

 private:
  const JobSpec& job_;
  std::vector<evidence::MetricCollector> collectors_;
};

// As evidence::measure_paths, for what a job of this specification left behind.
Measurements measure_job_paths(const JobSpec& job, std::span<const std::string> paths, evidence::MetricOptions options,
                               std::vector<evidence::HostLoss>* host_losses = nullptr);

}  // namespace shakedown::engine
