#include "report/metrics.h"

#include <unistd.h>

#include "app/metrics.h"
#include "base/error.h"
#include "cli/command.h"

namespace shakedown::cli {
namespace {

struct MetricsArguments : app::MetricsRequest {
  bool points = false;
  bool csv = false;
};

Exit run_metrics(const MetricsArguments& arguments, const Common& common) {
  if (common.json && arguments.csv) reject("give --json or --csv, not both");
  const Measurements measured = app::measure(arguments);
  if (common.json) {
    print(report::metrics_json(measured, arguments.points));
  } else if (!measured.metrics.empty()) {
    print(arguments.csv ? report::metrics_csv(measured, arguments.points)
                        : report::metrics_table(measured, arguments.points, report::Terminal::of(STDOUT_FILENO)));
  }
  for (const std::string& warning : with_doubts(measured.warnings, measured.doubts)) warn(warning);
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
