#include "engine/history/timeline_rules.h"

#include <algorithm>
#include <limits>

#include "model/metric_kinds.h"
#include "store/history/history.h"

namespace shakedown::engine {
namespace {

double wasted_by_the_job(const Goodput& goodput) {
  return goodput.total() - goodput.of(TimeUse::progress) - goodput.of(TimeUse::queueing);
}

}  // namespace

std::optional<judge::RegressionRule> in_the_circumstances(judge::RegressionRule rule, const Metric& metric,
                                                          const JobRecord& job, const std::optional<JobRecord>& good) {
  constexpr double kLeastWaste = 10;
  constexpr double kLeastWasteIfNamed = 1;
  const Checks& checks = job.spec.checks;
  // What is derived from another metric is judged as that one.
  if (!is_timeline_metric(metric.name)) return metric.derived ? std::nullopt : std::optional(rule);
  // The workload's own metric of such a name may mean anything.
  if (!metric.derived) {
    const auto declared = checks.metrics.find(std::string(metric_kind(metric.name)));
    if (declared == checks.metrics.end() || declared->second.better == Better::unknown) return std::nullopt;
    return judge::RegressionRule{rule.higher_is_better};
  }
  if (metric.name == "checkpoint_save_time") return rule;
  // A preemption is not the job's doing.
  bool is_excused = job.attempts.size() > (good ? good->attempts.size() : 1);
  if (metric.name == "time_to_recover") rule.least_change += job.goodput.of(TimeUse::queueing);
  if (metric.name == "goodput") {
    // The share also falls with a longer queue, fewer steps or faster ones.
    const bool is_named = checks.expect.contains(metric.name) || checks.metrics.contains(metric.name);
    const double least =
        std::max(is_named ? kLeastWasteIfNamed : kLeastWaste, rule.least_change * job.goodput.total() / 2);
    is_excused = is_excused || !good || good->goodput.spans.empty() ||
                 wasted_by_the_job(job.goodput) - wasted_by_the_job(good->goodput) < least;
  }
  if (is_excused) rule.least_change = std::numeric_limits<float>::max();
  return rule;
}

std::optional<JobRecord> good_run_for_circumstances(store::Store& store, const JobRecord& job) {
  if (std::ranges::none_of(job.metrics, [](const MetricRecord& each) { return each.metric.derived; }))
    return std::nullopt;
  const std::optional<JobId> good = store::History(store).last_good_job(job);
  return good ? std::optional(store.load_job(*good)) : std::nullopt;
}

}  // namespace shakedown::engine
