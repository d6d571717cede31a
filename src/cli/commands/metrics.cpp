#include "report/metrics.h"

#include <unistd.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "evidence/metrics/collector.h"

namespace shakedown::cli {
namespace {

struct MetricsArguments {
  std::vector<std::string> paths;
  bool points = false;
  bool csv = false;
  int warmup = 0;
  std::vector<std::string> patterns;
  std::vector<std::string> aggregates;
  std::optional<std::string> formats;
};

std::pair<std::string, std::string> metrics_named_value(const std::string& text, std::string_view usage) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) reject("\"{}\" names no metric; write {}", text, usage);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

evidence::MetricOptions metrics_options(const MetricsArguments& arguments) {
  if (arguments.warmup < 0) reject("--warmup is a number of steps, so it cannot be {}", arguments.warmup);
  evidence::MetricOptions options{.warmup = arguments.warmup};
  for (const std::string& text : arguments.patterns) {
    const auto [name, pattern] = metrics_named_value(text, "--pattern 'goodput=goodput: (\\S+)'");
    if (const auto problem = evidence::pattern_problem(pattern))
      reject("the pattern of metric \"{}\" {}", name, *problem);
    options.rules[name].pattern = pattern;
  }
  for (const std::string& text : arguments.aggregates) {
    const auto [name, how] = metrics_named_value(text, "--aggregate step_time=p90");
    const auto names = names_from(Aggregate::last, Aggregate::p90);
    if (std::ranges::find(names, how) == names.end()) reject("unknown aggregate \"{}\"{}", how, suggest(how, names));
    options.rules[name].aggregate = *enum_named<Aggregate>(how);
  }
  if (arguments.formats) {
    options.formats = read_file(*arguments.formats);
    evidence::check_formats(yaml::parse(options.formats, *arguments.formats));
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

Exit run_metrics(const MetricsArguments& arguments, const Common& common) {
  if (common.json && arguments.csv) reject("give --json or --csv, not both");
  const evidence::MetricOptions options = metrics_options(arguments);
  Measurements measured = evidence::measure_paths(arguments.paths, options);
  metrics_note_missing(options, measured);
  if (common.json) {
    print(report::metrics_json(measured, arguments.points));
  } else if (!measured.metrics.empty()) {
    print(arguments.csv ? report::metrics_csv(measured, arguments.points)
                        : report::metrics_table(measured, arguments.points, report::Terminal::of(STDOUT_FILENO)));
  }
  for (const std::string& warning : measured.warnings) warn(warning);
  return measured.metrics.empty() ? Exit::no_finding : Exit::fine;
}

}  // namespace

void add_metrics(Command& root) {
  auto arguments = std::make_shared<MetricsArguments>();
  root.add("metrics", "Read metrics from logs, TensorBoard files, JSON lines or JUnit reports",
           "shakedown metrics logs/ --warmup 2")
      .option("PATH", arguments->paths, "Files or folders of one job, or - for standard input")
      .required()
      .flag("--points", arguments->points, "Give every point, not only each metric's value")
      .flag("--csv", arguments->csv, "Print CSV")
      .option("--warmup", arguments->warmup, "Leave this many first steps out of rates and times")
      .option("--pattern", arguments->patterns,
              "NAME=REGEX: read a metric from the first group of a regular expression")
      .option("--aggregate", arguments->aggregates,
              "NAME=last|mean|median|min|max|p90: how its points become one value")
      .option("--formats", arguments->formats, "A YAML file of further log formats")
      .action([arguments](const Common& common) { return run_metrics(*arguments, common); });
}

}  // namespace shakedown::cli
