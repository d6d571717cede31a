#include "evidence/metrics/metric_table.h"

#include "evidence/metrics/aggregate.h"

namespace shakedown::evidence {

MetricTable::MetricTable(const FormatCatalogue& catalogue, const MetricOptions& options) : options_(options) {
  for (const MetricName& name : catalogue.metrics) add(name);
}

void MetricTable::add(const MetricName& name) {
  if (!name.from_suite) ids_.emplace(name.name, all_.size());
  MetricTraits& metric = all_.emplace_back(MetricTraits{name, MetricRole::other, better_for(name.name)});
  if (name.name == "loss") metric.role = MetricRole::loss;
  if (name.name == "step_time") metric.role = MetricRole::step_time;
  if (name.name == "tokens_per_second_per_device") metric.role = MetricRole::speed;
  if (metric.better == Better::unknown && options_.bounded_below.contains(name.name)) metric.better = Better::higher;
  const auto rule = options_.rules.find(name.name);
  if (rule != options_.rules.end() && rule->second.better != Better::unknown) metric.better = rule->second.better;
}

std::optional<MetricId> MetricTable::id_of(std::string_view name) {
  constexpr size_t kMostNames = 5000;
  if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
  overflowed_ = all_.size() >= kMostNames;
  if (overflowed_) return std::nullopt;
  add({std::string(name)});
  return all_.size() - 1;
}

}  // namespace shakedown::evidence
