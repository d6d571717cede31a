#include "service/views/metrics.h"

#include <algorithm>

#include "base/json.h"
#include "base/json_parts.h"
#include "model/metric_kinds.h"
#include "model/regressed_metrics.h"
#include "model/thinning.h"
#include "report/run/wording.h"

namespace shakedown::service::views {
namespace {

bool missed_its_bound(const JobRecord& job, const Metric& metric) {
  return job.failure && job.failure->cause == Cause::expectation &&
         std::ranges::any_of(bounds_on(metric.name, job.spec.checks.expect, job.spec.checks.metrics),
                             [&](const auto& bound) { return bound.second.is_broken_by(metric.value); });
}

}  // namespace

bool has_programs(const JobRecord& job) {
  const auto is_of_a_program = [](const MetricRecord& each) {
    const JudgedMetric* known = judged_metric(each.metric.name);
    return known != nullptr && (known->exact || is_profile_metric(each.metric.name)) && each.metric.source.line == 0;
  };
  return job.verdict && std::ranges::any_of(job.metrics, is_of_a_program);
}

void add_metric_details(const JobRecord& job, Json& metrics) {
  const std::set<std::string> regressed = regressed_metrics(job);
  for (const MetricRecord& each : job.metrics) {
    const Metric& metric = each.metric;
    Json& json = metrics[metric.name];
    json["text"] = report::metric_text(metric.name, metric.value) + (metric.guessed_by.empty() ? "" : " (guessed)");
    json["baseline_text"] = each.baseline ? Json(report::metric_text(metric.name, *each.baseline)) : Json();
    json["shift"] = or_null(report::baseline_shift(each));
    json["expected"] = or_null(report::expectation_text(job, metric.name));
    json["finding"] = missed_its_bound(job, metric)     ? Json("failed")
                      : regressed.contains(metric.name) ? Json("regressed")
                                                        : Json();
    json["source"] = {{"file", metric.source.file}, {"line", metric.source.line}};
    Json& points = json["points"] = Json::array();
    for (const Point& point : with_peaks(metric.points, each.peaks))
      points.push_back(Json::array({point.step, json_number(point.value)}));
  }
}

}  // namespace shakedown::service::views
