#include "report/metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/escape.h"
#include "base/json.h"
#include "model/metric_kinds.h"
#include "report/goodput/bar.h"
#include "report/run/wording.h"

namespace shakedown::report {
namespace {

constexpr size_t kMetricsMostListedTests = 20;

// A first step that includes compiling would flatten the rest, so bars stop at the fences of a box plot.
std::string metrics_chart(const Metric& metric) {
  if (metric.points.size() < 2) return "";
  std::vector<double> values(metric.points.size());
  std::ranges::transform(metric.points, values.begin(), &Point::value);
  std::vector<double> sample;
  for (size_t i = 0; i < values.size(); i += 1 + values.size() / 1000) {
    if (std::isfinite(values[i])) sample.push_back(values[i]);
  }
  if (metric.aggregate == Aggregate::last || sample.size() < 5) return sparkline(values);
  std::ranges::sort(sample);
  const double low = sample[sample.size() / 4];
  const double high = sample[sample.size() * 3 / 4];
  const double reach = std::max(3 * (high - low), std::abs(high) / 4);
  for (double& value : values) {
    if (std::isfinite(value)) value = std::clamp(value, low - reach, high + reach);
  }
  return sparkline(values);
}

std::string metrics_notable_tests(const Measurements& measured, const Terminal& terminal) {
  Table table;
  size_t count = 0;
  for (const TestReport& report : measured.test_reports) {
    for (const TestCase& test : report.cases) {
      const bool bad = test.outcome == TestOutcome::failed || test.outcome == TestOutcome::error;
      if ((!bad && !test.flaky) || ++count > kMetricsMostListedTests) continue;
      table.add({terminal.paint(bad ? Ink::red : Ink::yellow, bad ? name_of(test.outcome) : "flaky"),
                 printable_line(test.name, 100), printable_line(test.message.substr(0, test.message.find('\n')), 80)});
    }
  }
  if (count == 0) return "";
  const size_t more = count - std::min(count, kMetricsMostListedTests);
  return "\n" + table.render() + (more > 0 ? fmt::format("and {} more; --json lists them all\n", more) : "");
}

std::string metrics_guesses(const Measurements& measured, const Terminal& terminal) {
  std::string text;
  for (const Metric& metric : measured.metrics) {
    if (metric.guessed_by.empty() || metric_kind(metric.name) != metric.name) continue;
    text += fmt::format(
        "  {}: {{pattern: '{}'}}  {}\n", printable_line(metric.name), printable_line(metric.guessed_by),
        terminal.paint(Ink::dim, "# " + printable_line(place_text(metric.source.file, metric.source.line))));
  }
  if (text.empty()) return "";
  return fmt::format("\n{} from lines of no known format. To pin that in a suite:\nmetrics:\n{}",
                     terminal.paint(Ink::yellow, "Guessed"), text);
}

std::string metrics_point_list(const Measurements& measured, const Terminal& terminal) {
  std::string text;
  for (const Metric& metric : measured.metrics) {
    text += fmt::format("\n{}\n", terminal.paint(Ink::bold, printable_line(metric.name)));
    for (const Point& point : metric.points) text += fmt::format("{:>12}  {}\n", point.step, point.value);
  }
  return text;
}

std::string metrics_json_number(double value) {
  return std::isfinite(value) ? fmt::format("{}", value) : dump_json(json_number(value));
}

void metrics_append_points(std::string& text, const std::vector<Point>& points) {
  text += ",\"points\":[";
  for (const Point& point : points) {
    text += fmt::format("{}[{},{}]", &point == points.data() ? "" : ",", point.step, metrics_json_number(point.value));
  }
  text += ']';
}

Json metrics_citation_json(const Citation& citation) {
  return {{"file", citation.file}, {"line", citation.line}, {"text", citation.text}};
}

Json metrics_checkpoints_json(const Measurements& measured) {
  Json events = Json::array();
  for (const CheckpointEvent& event : measured.checkpoints) {
    events.push_back({{"kind", event.kind == CheckpointEvent::Kind::save ? "save" : "restore"},
                      {"step", event.step},
                      {"directory", event.directory},
                      {"seconds", event.seconds},
                      {"stored", event.stored},
                      {"emergency", event.emergency},
                      {"host", event.host},
                      {"file", event.citation.file},
                      {"line", event.citation.line}});
  }
  return events;
}

Json metrics_tests_json(const Measurements& measured) {
  Json tests = Json::array();
  for (const TestReport& report : measured.test_reports) {
    for (const TestCase& test : report.cases) {
      tests.push_back({{"name", test.name},
                       {"outcome", name_of(test.outcome)},
                       {"flaky", test.flaky},
                       {"seconds", test.seconds},
                       {"message", test.message},
                       {"file", test.place.citation.file},
                       {"line", test.place.citation.line}});
    }
  }
  return tests;
}

}  // namespace

std::string metrics_table(const Measurements& measured, bool points, const Terminal& terminal) {
  Table table;
  std::vector<std::string> header = {"metric", "value", "is the", "points", "from", "to", ""};
  for (std::string& cell : header) cell = cell.empty() ? cell : terminal.paint(Ink::dim, cell);
  table.add(header);
  for (const size_t column : {1, 3, 4, 5}) table.align_right(column);
  for (const Metric& metric : measured.metrics) {
    const std::string value = metric_text(metric.name, metric.value);
    std::vector row = {printable_line(metric.name, 60),
                       terminal.paint(std::isfinite(metric.value) ? Ink::bold : Ink::red, value),
                       std::string(name_of(metric.aggregate))};
    if (metric.aggregate != Aggregate::count && !metric.points.empty()) {
      row.insert(row.end(),
                 {std::to_string(metric.count), std::to_string(metric.points.front().step),
                  std::to_string(metric.points.back().step), terminal.paint(Ink::blue, metrics_chart(metric))});
    }
    table.add(std::move(row));
  }
  std::string text = table.render();
  text += goodput_text(measured.goodput, "", terminal) + metrics_guesses(measured, terminal);
  if (measured.non_finite_loss) {
    const Citation& citation = measured.non_finite_loss->citation;
    text += fmt::format("\n{} {}\n  {}\n", terminal.paint(Ink::red, "The loss is first not finite at"),
                        printable_line(place_text(citation.file, citation.line)), citation.text);
  }
  return text + metrics_notable_tests(measured, terminal) + (points ? metrics_point_list(measured, terminal) : "");
}

std::string metrics_json(const Measurements& measured, bool points) {
  std::string text = "{\"metrics\":{";
  for (const Metric& metric : measured.metrics) {
    const bool first = &metric == measured.metrics.data();
    text += fmt::format(R"({}{}:{{"value":{},"count":{},"aggregate":"{}")", first ? "" : ",", dump_json(metric.name),
                        metrics_json_number(metric.value), metric.count, name_of(metric.aggregate));
    if (!metric.guessed_by.empty()) text += R"(,"guessed":true,"pattern":)" + dump_json(metric.guessed_by);
    if (points) metrics_append_points(text, metric.points);
    text += '}';
  }
  Json steps = Json::array();
  for (const Training& training : measured.trainings) steps.push_back(training.steps);
  Json slow = Json::array();
  for (const SlowHost& host : measured.slow_hosts) {
    slow.push_back({{"host", host.host}, {"name", host.name}, {"ratio", json_number(host.ratio)}});
  }
  Json json = {{"warnings", with_doubts(measured.warnings, measured.doubts)},
               {"doubts", measured.doubts},
               {"steps", steps},
               {"slow_hosts", slow}};
  json["non_finite_loss"] =
      measured.non_finite_loss ? metrics_citation_json(measured.non_finite_loss->citation) : Json();
  json["goodput"] = measured.goodput;
  json["checkpoints"] = metrics_checkpoints_json(measured);
  json["tests"] = metrics_tests_json(measured);
  return std::move(text) + "}," + dump_json(json).substr(1) + "\n";
}

std::string metrics_csv(const Measurements& measured, bool points) {
  std::string text = points ? "metric,step,value\n" : "metric,value,count,aggregate\n";
  for (const Metric& metric : measured.metrics) {
    const std::string name = csv_text_cell(printable_line(metric.name, 1000));
    if (!points) {
      text += fmt::format("{},{},{},{}\n", name, metric.value, metric.count, name_of(metric.aggregate));
      continue;
    }
    for (const Point& point : metric.points) text += fmt::format("{},{},{}\n", name, point.step, point.value);
  }
  return text;
}

}  // namespace shakedown::report
