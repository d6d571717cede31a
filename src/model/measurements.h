// What a job's logs and files say about how it trained and tested.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/enums.h"
#include "model/checkpoints.h"
#include "model/citation.h"
#include "model/doubt.h"
#include "model/goodput.h"

namespace shakedown {

struct Point {
  int64_t step = 0;
  double value = 0;
};

enum class Better { unknown, higher, lower };
constexpr auto words_of(Better) { return enum_words("", "higher", "lower"); }

// How a metric's points become one value. A suite may ask for those from `last` to `p90`; `summary` is the log's own.
enum class Aggregate { unknown, last, mean, median, min, max, p90, summary, count };
constexpr auto words_of(Aggregate) {
  return enum_words("", "last", "mean", "median", "min", "max", "p90", "summary", "count");
}

// A suite's entry under `metrics`.
struct MetricRule {
  std::string pattern;  // empty: only adjusts a metric that is read anyway
  Better better = Better::unknown;
  Aggregate aggregate = Aggregate::unknown;
  std::string formula;  // over the values of other metrics, in place of a pattern

  bool operator==(const MetricRule&) const = default;
};

struct Expectation {
  std::optional<double> min;
  std::optional<double> max;

  // Written so that NaN misses either bound.
  bool is_below(double value) const { return min && !(value >= *min); }
  bool is_above(double value) const { return max && !(value <= *max); }
  bool is_broken_by(double value) const { return is_below(value) || is_above(value); }
};

struct Metric {
  std::string name;  // a second training's is "loss#2", and a result row's "accuracy[task=mmlu]"
  double value = 0;
  int64_t count = 0;  // above the size of `points` only where a huge log's points were thinned
  Better better = Better::unknown;
  std::vector<Point> points;
  Citation source;  // of the last point
  Aggregate aggregate = Aggregate::unknown;
  std::string guessed_by;  // if the generic reader found it: the pattern that would pin it in a suite
  bool derived = false;    // worked out from the log's times or from another metric, and so no evidence of its own
};

// A loss or a time of zero, or a value that is infinitely good, is what a broken measurement gives. It is no
// improvement, and no baseline.
bool is_too_good(std::string_view metric, Better better, double value);

// The keys of `expect` that bound this metric. A suite that says how nccl-tests' sizes become one value bounds that
// value.
std::vector<std::pair<std::string, Expectation>> bounds_on(const std::string& metric,
                                                           const std::map<std::string, Expectation>& expect,
                                                           const std::map<std::string, MetricRule>& rules);

struct Training {
  int64_t steps = 0;  // how far it got, counted from the format's first step
  Citation last_step;
  bool guessed = false;  // by the generic reader
};

struct HostCitation {
  std::optional<int> host;
  Citation citation;
};

enum class TestOutcome { passed, failed, error, skipped };
constexpr auto words_of(TestOutcome) { return enum_words("passed", "failed", "error", "skipped"); }

struct TestCase {
  std::string name;
  TestOutcome outcome = TestOutcome::passed;
  double seconds = 0;
  std::string message;
  bool flaky = false;  // failed and then passed within one report
  HostCitation place;
};

struct TestReport {
  HostCitation place;
  bool damaged = false;  // looks like a JUnit report, but could not be read whole
  std::vector<TestCase> cases;
};

struct SlowHost {
  std::optional<int> host;
  std::string name;  // "host 3", or else a pod or a file
  double ratio = 0;  // of its median step time to its peers'
  Citation citation;
};

// How many of a job's hosts, and of its processes, gave a step or a value.
struct Coverage {
  int hosts = 0;
  int ranks = 0;
};

struct Timeline;

struct Measurements {
  std::vector<Metric> metrics;
  std::vector<Training> trainings;
  std::optional<HostCitation> first_step;       // the first line of a host's log that shows a finished step
  std::optional<HostCitation> non_finite_loss;  // the first, even where a restart replaced that point
  std::vector<TestReport> test_reports;
  std::vector<SlowHost> slow_hosts;          // each has a warning too
  std::vector<CheckpointEvent> checkpoints;  // process by process, each in the order of its lines
  std::shared_ptr<const Timeline> timeline;  // null if no log shows a step or an event
  Goodput goodput;                           // once the timeline has been accounted for
  Coverage coverage;
  Doubts doubts;
  std::vector<std::string> warnings;  // other than doubts
};

}  // namespace shakedown
