#include "app/metrics.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "evidence/metrics/collector.h"

namespace shakedown::app {
namespace {

std::pair<std::string, std::string> metrics_named_value(const std::string& text, std::string_view usage) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) reject("\"{}\" names no metric; write {}", text, usage);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

evidence::MetricOptions metrics_options(const MetricsRequest& request) {
  if (request.warmup < 0) reject("--warmup is a number of steps, so it cannot be {}", request.warmup);
  evidence::MetricOptions options{.warmup = request.warmup};
  for (const std::string& text : request.patterns) {
    const auto [name, pattern] = metrics_named_value(text, "--pattern 'goodput=goodput: (\\S+)'");
    if (const auto problem = evidence::pattern_problem(pattern))
      reject("the pattern of metric \"{}\" {}", name, *problem);
    options.rules[name].pattern = pattern;
  }
  for (const std::string& text : request.aggregates) {
    const auto [name, how] = metrics_named_value(text, "--aggregate step_time=p90");
    const auto names = names_from(Aggregate::last, Aggregate::p90);
    if (std::ranges::find(names, how) == names.end()) reject("unknown aggregate \"{}\"{}", how, suggest(how, names));
    options.rules[name].aggregate = *enum_named<Aggregate>(how);
  }
  if (request.formats) {
    options.formats = read_file(*request.formats);
    evidence::check_formats(yaml::parse(options.formats, *request.formats));
  }
  return options;
}

void metrics_note_missing(const evidence::MetricOptions& options, Measurements& measured) {
  if (measured.metrics.empty()) {
    measured.warnings.push_back(fmt::format("no metric was found; looked for {}. --pattern reads any other line",
                                            join(evidence::formats_looked_for(options), ", ")));
    return;
  }
  for (const auto& [name, rule] : options.rules) {
    if (std::ranges::find(measured.metrics, name, &Metric::name) != measured.metrics.end()) continue;
    measured.warnings.push_back(fmt::format("the metric \"{}\" was not found", name));
  }
}

}  // namespace

Measurements measure(const MetricsRequest& request) {
  const evidence::MetricOptions options = metrics_options(request);
  Measurements measured = evidence::measure_paths(request.paths, options);
  metrics_note_missing(options, measured);
  return measured;
}

}  // namespace shakedown::app
