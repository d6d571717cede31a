// The formats of data/formats and of a suite, ready to read logs with.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "evidence/events/event_rules.h"
#include "evidence/log/scanner.h"
#include "evidence/metrics/collector.h"

namespace re2 {
class RE2;
}

namespace shakedown::evidence {

// Numbers the metrics' names. Those that a suite's patterns give are apart from their namesakes, which they replace.
using MetricId = uint32_t;
struct MetricName {
  std::string name;
  bool from_suite = false;
  bool fallback = false;  // its namesake replaces it

  auto operator<=>(const MetricName&) const = default;
};

// What a format's points are numbered by.
enum class Axis { step, samples, size, run };
// How well a row shows how far training got: not at all, by a count of lines or an unknown metric, or by its step.
enum class Reach : uint8_t { none, guessed, known };
enum class Syntax { labels, json, table, bar, pattern };
enum class WithoutStep { ignore, count, bar, block };

struct FormatField {
  enum class Use { metric, step, non_finite, dimension, process, wrong };

  std::string label;
  Use use = Use::metric;
  MetricId metric = 0;
  int shift = 0;  // a scale that is a power of ten, so that 4109.8 ms is exactly 4.1098 s
  double scale = 1;
  int group = 0;  // of a pattern
};

// How to read one kind of line.
struct LineRule {
  size_t format = 0;
  Syntax syntax = Syntax::labels;
  std::vector<std::string> match;  // empty: any line
  std::vector<std::string> needs;
  std::vector<std::string> unless;
  std::vector<FormatField> fields;
  std::vector<std::vector<uint16_t>> fields_by_last_byte;  // longest label first
  std::optional<std::string> keep_below;                   // JSON: other numbers whose paths start with this
  std::optional<std::string> dimensions_below;             // JSON: and the paths of a result row's dimensions
  std::optional<MetricId> required;
  std::optional<MetricId> finite;  // is held to the check of the loss
  WithoutStep without_step = WithoutStep::ignore;
  std::shared_ptr<const re2::RE2> pattern;
  int following = 0;
  bool from_match = false;
  bool summary = false;
  bool exact = false;             // the format's other lines give the same step with fewer digits
  bool wrong_spoils_all = false;  // and not only the line's own metrics
  bool has_metrics = false;
  std::string example;
};

struct LogFormat {
  std::string name;
  std::string title;
  Axis axis = Axis::step;
  int64_t first_step = 1;
  bool file = false;  // written to a file of its own, with all digits
  Reach reach = Reach::known;
  std::string document;           // a JSON document that holds this near its start has one record an inner object
  std::vector<FormatField> tags;  // TensorBoard's
};

// What a literal that is no rule's is searched for.
enum class OtherLiteral : uint8_t { event, mark, rerun, guess };

struct FormatCatalogue {
  std::vector<LogFormat> formats;
  std::vector<LineRule> rules;
  std::vector<EventRule> events;
  size_t event_literals = 0;  // they follow the rules' literals
  std::vector<MetricName> metrics;
  std::vector<size_t> rule_of_literal;  // the filters have more literals after these
  std::vector<size_t> rules_for_any_line;
  MetricId loss = 0;
  std::unique_ptr<LiteralFilter> filter;
  std::unique_ptr<LiteralFilter> guessing_filter;  // with the generic reader's words, in place of NaN's

  MetricId metric_id(const MetricName& name);
  OtherLiteral other_literal(size_t literal) const;
};

// Where the rule's text starts in the line, if the rule applies to it.
size_t match_position(const LineRule& rule, std::string_view text);

// Compiles once a process for the same formats and patterns.
std::shared_ptr<const FormatCatalogue> catalogue_for(const MetricOptions& options);

// Adds one entry of a `formats` list. Throws an InputError with the place.
void add_format(FormatCatalogue& catalogue, const yaml::Node& node);
// Compiles `pattern` into the rule and, unless the rule has them, finds words that any matching line holds. Returns
// what is wrong with it, if anything.
std::optional<std::string> compile_pattern(LineRule& rule, const std::string& pattern);

}  // namespace shakedown::evidence
