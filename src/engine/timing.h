// Puts the lines of a job's attempts on one clock, and accounts for the job's time.
#pragma once

#include <span>

#include "evidence/metrics/collector.h"
#include "model/records.h"

namespace shakedown::engine {

std::vector<AttemptTimes> attempt_times(const JobRecord& job);

// `measured` is of attempt `last`; the logs of the earlier ones are read here. Without `times`, the hosts' own count.
void add_job_goodput(const JobSpec& job, const fs::path& job_folder, int last, std::span<const AttemptTimes> times,
                     const evidence::MetricOptions& options, Measurements& measured);
// By the times in the lines alone.
void add_log_goodput(const evidence::MetricOptions& options, Measurements& measured);

}  // namespace shakedown::engine
