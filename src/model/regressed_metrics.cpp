#include "model/regressed_metrics.h"

#include <string_view>

#include "base/text.h"

namespace shakedown {

// Only the main branch's jobs are in the history, but each job's reason has a line for each such metric.
std::set<std::string> regressed_metrics(const JobRecord& job) {
  std::set<std::string> names;
  if (job.verdict != Verdict::regressed) return names;
  for (const std::string_view line : split_lines(job.reason)) {
    std::string_view longest;
    for (const MetricRecord& each : job.metrics) {
      const std::string& name = each.metric.name;
      if (each.baseline && name.size() > longest.size() && line.starts_with(name) &&
          line.substr(name.size()).starts_with(' '))
        longest = name;
    }
    if (!longest.empty()) names.emplace(longest);
  }
  return names;
}

}  // namespace shakedown
