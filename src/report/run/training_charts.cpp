#include "report/run/training_charts.h"

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "model/thinning.h"
#include "report/html/chart.h"
#include "report/run/wording.h"

namespace shakedown::report {
namespace {

// "stack=stable,hosts=2" for "train[stack=stable,hosts=2]".
std::string series_name(const JobRecord& job) {
  const std::string& name = job.spec.name;
  const size_t start = job.spec.test.size() + 1;
  return name.starts_with(job.spec.test + "[") && name.ends_with(']') ? name.substr(start, name.size() - start - 1)
                                                                      : name;
}

void add_training(html::Chart& chart, std::string name, const MetricRecord& record, int warmup) {
  const Metric& metric = record.metric;
  if (metric.points.size() < 2 || chart.series.size() == html::kDistinctSeries) return;
  html::Series& series = chart.series.emplace_back(html::Series{std::move(name), {}});
  for (const Point& point : with_peaks(metric.points, record.peaks))
    series.points.push_back({static_cast<double>(point.step), point.value});
  if (metric_kind(metric.name) != "step_time") return;
  // The first step compiles, and would flatten all the others.
  const double warm = series.points.front().x + std::max(warmup, 1);
  chart.scale_from = std::max(chart.scale_from.value_or(warm), warm);
}

std::vector<html::Rule> levels_of(const JobRecord& job, const std::string& metric) {
  std::vector<html::Rule> levels;
  const auto add = [&](const std::string& label, std::optional<double> value) {
    if (value) levels.push_back({label + " " + format_number(*value), *value});
  };
  if (const MetricRecord* record = find_metric(job, metric)) add("baseline", record->baseline);
  if (const auto bounds = job.spec.checks.expect.find(metric); bounds != job.spec.checks.expect.end()) {
    add("min", bounds->second.min);
    add("max", bounds->second.max);
  }
  return levels;
}

std::string training_chart(const JobList& jobs, const std::string& metric, std::string title) {
  html::Chart chart{.title = std::move(title)};
  for (const JobRecord* job : jobs) {
    for (const MetricRecord& each : job->metrics) {
      const std::string& name = each.metric.name;
      if (jobs.size() == 1 && metric_kind(name) == metric) add_training(chart, name, each, job->spec.checks.warmup);
      if (jobs.size() > 1 && name == metric) add_training(chart, series_name(*job), each, job->spec.checks.warmup);
    }
  }
  if (jobs.size() == 1) chart.levels = levels_of(*jobs.front(), metric);
  return html::line_chart(chart);
}

// Empty unless the job's loss was compared.
std::string compared_loss_chart(const JobRecord& job) {
  const Json::json_pointer curves("/loss/curves");
  if (!job.diff || !job.diff->json->contains(curves)) return "";
  html::Chart chart{.title = "Loss, before and after"};
  for (const auto& [side, points] : job.diff->json->at(curves).items()) {
    html::Series& series = chart.series.emplace_back(html::Series{side, {}});
    for (const Json& point : points) series.points.push_back({point.at(0), number_from_json(point.at(1))});
  }
  if (const Json step = job.diff->json->at("loss").value("first_step", Json()); step.is_number())
    chart.marks.push_back({"the curves part", step});
  return html::line_chart(chart);
}

}  // namespace

std::string training_charts(const JobList& jobs) {
  const std::string compared = jobs.size() == 1 ? compared_loss_chart(*jobs.front()) : "";
  const std::string charts = (compared.empty() ? training_chart(jobs, "loss", "Loss") : compared) +
                             training_chart(jobs, "step_time", "Step time (s)");
  return charts.empty() ? "" : html::wrap("div", charts, "charts");
}

}  // namespace shakedown::report
