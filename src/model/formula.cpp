#include "model/formula.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <set>

#include "base/text.h"
#include "model/metric_kinds.h"

namespace shakedown {
namespace {

class FormulaReader {
 public:
  using ValueOf = std::function<double(const std::string& name)>;

  FormulaReader(std::string_view text, ValueOf value_of) : rest_(trim(text)), value_of_(std::move(value_of)) {}

  std::optional<double> read() {
    constexpr size_t kLongestFormula = 500;  // which also bounds the recursion
    if (rest_.size() > kLongestFormula) return std::nullopt;
    const double value = sum();
    return is_broken_ || !rest_.empty() ? std::nullopt : std::optional(value);
  }

 private:
  bool take(char sign) {
    if (!rest_.starts_with(sign)) return false;
    rest_ = trim(rest_.substr(1));
    return true;
  }

  double sum() {
    double value = product();
    for (bool adds = take('+'); adds || take('-'); adds = take('+')) value += adds ? product() : -product();
    return value;
  }

  double product() {
    double value = factor();
    for (bool times = take('*'); times || take('/'); times = take('*'))
      value = times ? value * factor() : value / factor();
    return value;
  }

  double factor() {
    static const RE2 kOperand(R"(^((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|^([A-Za-z_][\w.]*))", RE2::Latin1);
    if (take('-')) return -factor();
    if (take('(')) {
      const double value = sum();
      is_broken_ |= !take(')');
      return value;
    }
    std::string number;
    std::string name;
    is_broken_ |= !RE2::PartialMatch(rest_, kOperand, &number, &name);
    rest_ = trim(rest_.substr(number.size() + name.size()));
    return name.empty() ? parse_double(number).value_or(NAN) : value_of_(name);
  }

  std::string_view rest_;
  ValueOf value_of_;
  bool is_broken_ = false;
};

// "[task=]" for "hits[task=mmlu]"; empty if it is no row.
std::string dimensions_of_row(std::string_view name) {
  static const RE2 kValue(R"(=[^,\]]*)", RE2::Latin1);
  std::string dimensions(name.substr(row_start(name)));
  RE2::GlobalReplace(&dimensions, kValue, "=");
  return dimensions;
}

// Whether the part has rows of this sort, but not this one. Its bare value then comes from the other rows.
bool lacks_row(const std::string& part, const std::string& suffix, const std::vector<Metric>& read) {
  const std::string name = part + suffix;
  if (!is_row(name) || std::ranges::find(read, name, &Metric::name) != read.end()) return false;
  const std::string dimensions = dimensions_of_row(name);
  return std::ranges::any_of(read, [&](const Metric& metric) {
    return metric_kind(metric.name) == part && dimensions_of_row(metric.name) == dimensions;
  });
}

// `suffix` is "", "#2" or "[task=mmlu]". A part with no rows of that sort gives its bare value.
std::optional<Metric> work_out(const std::string& name, const MetricRule& rule, const std::string& suffix,
                               const std::vector<Metric>& read) {
  Metric made{.name = name + suffix, .count = 1, .better = rule.better, .derived = true};
  bool is_whole = true;
  const auto value_of = [&](const std::string& part) {
    auto found = std::ranges::find(read, part + suffix, &Metric::name);
    if (found == read.end()) found = std::ranges::find(read, part, &Metric::name);
    is_whole &= found != read.end() && found->guessed_by.empty();
    if (!is_whole) return 0.0;
    made.source = found->source;
    return found->value;
  };
  const auto value = FormulaReader(rule.formula, value_of).read();
  if (!value || !is_whole) return std::nullopt;
  // Infinity would keep any lower bound.
  made.value = std::isfinite(*value) ? *value : NAN;
  if (const auto higher = direction_of(name); higher && made.better == Better::unknown)
    made.better = *higher ? Better::higher : Better::lower;
  return made;
}

// None at all, which fails the job, if a value would otherwise go unjudged.
std::vector<Metric> work_out_all(const std::string& name, const MetricRule& rule, const std::vector<std::string>& parts,
                                 const std::set<std::string>& suffixes, const std::vector<Metric>& read) {
  std::vector<Metric> made;
  for (const std::string& suffix : suffixes) {
    if (std::ranges::any_of(parts, [&](const std::string& part) { return lacks_row(part, suffix, read); })) {
      if (contains(suffix, "[role=") || contains(suffix, ",role=")) continue;  // roles need not report the same metrics
      return {};
    }
    auto metric = work_out(name, rule, suffix, read);
    if (!metric) continue;
    // The history passes over what is not a number.
    if (std::isnan(metric->value) && metric->better != Better::unknown && !is_row(metric->name)) return {};
    made.push_back(std::move(*metric));
  }
  return made;
}

}  // namespace

std::optional<std::vector<std::string>> names_in_formula(std::string_view formula) {
  std::vector<std::string> names;
  const auto note = [&](const std::string& name) {
    names.push_back(name);
    return 1.0;
  };
  return FormulaReader(formula, note).read() ? std::optional(std::move(names)) : std::nullopt;
}

void add_formula_metrics(const std::map<std::string, MetricRule>& rules, Measurements& measured) {
  std::vector<Metric> made;
  std::set<std::string, std::less<>> replaced;
  for (const auto& [name, rule] : rules) {
    if (rule.formula.empty()) continue;
    replaced.insert(name);
    const std::vector<std::string> parts = names_in_formula(rule.formula).value_or(std::vector<std::string>());
    const auto is_part = [&](std::string_view kind) { return std::ranges::count(parts, kind) > 0; };
    std::set<std::string> suffixes;
    for (const Metric& metric : measured.metrics) {
      if (is_part(metric_kind(metric.name))) suffixes.insert(metric.name.substr(metric_kind(metric.name).size()));
    }
    std::ranges::move(work_out_all(name, rule, parts, suffixes, measured.metrics), std::back_inserter(made));
    for (Doubt& doubt : measured.doubts) {
      if (std::ranges::any_of(doubt.stakes.metrics, is_part)) doubt.stakes.metrics.push_back(name);
    }
  }
  std::erase_if(measured.metrics, [&](const Metric& metric) { return replaced.contains(metric_kind(metric.name)); });
  measured.metrics.insert(measured.metrics.end(), made.begin(), made.end());
}

}  // namespace shakedown
