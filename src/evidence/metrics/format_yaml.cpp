#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "evidence/metrics/formats.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kMostFields = 1000;

// `names` are in the enum's order.
template <typename Enum>
Enum choice_in(const yaml::Node& parent, std::string_view key, const std::vector<std::string>& names) {
  const yaml::Node* node = parent.find(key);
  if (node == nullptr) return Enum{};
  const auto found = std::ranges::find(names, node->text(key));
  if (found == names.end())
    node->reject(fmt::format("unknown {} \"{}\"{}", key, node->text(), suggest(node->text(), names)));
  return static_cast<Enum>(found - names.begin());
}

bool flag_in(const yaml::Node& parent, std::string_view key) {
  const yaml::Node* node = parent.find(key);
  return node != nullptr && node->boolean(key);
}

std::string text_in(const yaml::Node& parent, std::string_view key, const std::string& otherwise = "") {
  const yaml::Node* node = parent.find(key);
  return node != nullptr ? node->text(key) : otherwise;
}

int64_t count_in(const yaml::Node& parent, std::string_view key, int64_t otherwise) {
  const yaml::Node* node = parent.find(key);
  if (node == nullptr) return otherwise;
  const int64_t count = node->integer(key);
  if (count < 0 || count > 1'000'000) node->reject(fmt::format("{} must be from 0 to 1000000", key));
  return count;
}

void check_word(const yaml::Node& node, std::string_view what, const std::string& word) {
  if (word.empty() || word.size() > kLineOverlap || word.find_first_of("\r\n") != std::string::npos) {
    node.reject(fmt::format("{} must be text on one line, of 1 to {} bytes", what, kLineOverlap));
  }
}

std::vector<std::string> words_in(const yaml::Node& parent, std::string_view key) {
  const yaml::Node* node = parent.find(key);
  if (node == nullptr) return {};
  auto words = node->texts(key);
  for (const std::string& word : words) check_word(*node, key, word);
  return words;
}

FormatField read_field(FormatCatalogue& catalogue, const yaml::Entry& entry) {
  check_word(entry.key, "a label", entry.name());
  FormatField field{.label = entry.name()};
  const yaml::Node& name = entry.value.is_map() ? entry.value.at("metric") : entry.value;
  check_word(name, "a metric's name", name.text("a metric's name"));
  field.metric = catalogue.metric_id({name.text()});
  if (!entry.value.is_map()) return field;
  entry.value.allow_keys({"metric", "scale"}, fmt::format("in field \"{}\"", entry.name()));
  if (const yaml::Node* node = entry.value.find("scale")) {
    field.scale = node->number("scale");
    if (!std::isfinite(field.scale) || field.scale <= 0) node->reject("scale must be a number above 0");
    const auto power = static_cast<int>(std::lround(std::log10(field.scale)));
    if (parse_double(fmt::format("1e{}", power)) == field.scale) {
      field.shift = power;
      field.scale = 1;
    }
  }
  return field;
}

std::vector<FormatField> fields_in(FormatCatalogue& catalogue, const yaml::Node& parent, std::string_view key) {
  std::vector<FormatField> fields;
  if (const yaml::Node* node = parent.find(key)) {
    for (const yaml::Entry& entry : node->entries(key)) fields.push_back(read_field(catalogue, entry));
  }
  return fields;
}

MetricId metric_of_a_field(const FormatCatalogue& catalogue, const yaml::Node& node, std::string_view key,
                           const LineRule& rule) {
  const auto field = std::ranges::find_if(rule.fields, [&](const FormatField& each) {
    return each.use == FormatField::Use::metric && catalogue.metrics[each.metric].name == node.text(key);
  });
  if (field == rule.fields.end()) node.reject(fmt::format("no field gives the metric \"{}\"", node.text()));
  return field->metric;
}

void read_rule_fields(FormatCatalogue& catalogue, const yaml::Node& node, LineRule& rule) {
  rule.fields = fields_in(catalogue, node, "fields");
  if (flag_in(node, "fallback")) {
    for (FormatField& field : rule.fields)
      field.metric = catalogue.metric_id({.name = catalogue.metrics[field.metric].name, .fallback = true});
  }
  for (const std::string& label : words_in(node, "keep")) {
    if (!label.ends_with('*')) {
      rule.fields.push_back({.label = label, .metric = catalogue.metric_id({label})});
    } else if (rule.syntax == Syntax::json) {
      rule.keep_below = label.substr(0, label.size() - 1);
    } else {
      node.at("keep").reject("a * works only with `syntax: json`; list the labels to keep");
    }
  }
  rule.has_metrics = !rule.fields.empty() || rule.keep_below;
  if (const yaml::Node* required = node.find("require"))
    rule.required = metric_of_a_field(catalogue, *required, "require", rule);
  if (const yaml::Node* finite = node.find("finite"))
    rule.finite = metric_of_a_field(catalogue, *finite, "finite", rule);
  for (const char* key : {"wrong", "failed"}) {
    for (const auto& label : words_in(node, key))
      rule.fields.push_back({.label = label, .use = FormatField::Use::wrong});
  }
  rule.wrong_spoils_all = node.find("wrong") != nullptr;
  for (const auto& label : words_in(node, "step"))
    rule.fields.push_back({.label = label, .use = FormatField::Use::step});
  for (const auto& label : words_in(node, "process"))
    rule.fields.push_back({.label = label, .use = FormatField::Use::process});
  for (const auto& label : words_in(node, "non_finite")) {
    rule.fields.push_back({.label = label, .use = FormatField::Use::non_finite});
  }
  for (const std::string& label : words_in(node, "dimensions")) {
    if (rule.syntax != Syntax::json && rule.syntax != Syntax::pattern)
      node.at("dimensions").reject("dimensions work only with `syntax: json` or a `pattern`");
    if (rule.syntax == Syntax::json && label.ends_with('*')) {
      rule.dimensions_below = label.substr(0, label.size() - 1);
    } else {
      rule.fields.push_back({.label = label, .use = FormatField::Use::dimension});
    }
  }
  if (rule.fields.size() > kMostFields) node.reject(fmt::format("a line may have {} fields at most", kMostFields));
}

// Each named group is a field: under the name that `fields` gives it, or else under its own.
void read_pattern(FormatCatalogue& catalogue, const yaml::Node& node, LineRule& rule) {
  if (const auto problem = compile_pattern(rule, node.text("pattern"))) node.reject("this pattern " + *problem);
  for (const auto& [name, group] : rule.pattern->NamedCapturingGroups()) {
    auto field = std::ranges::find(rule.fields, name, &FormatField::label);
    if (field == rule.fields.end()) {
      field =
          rule.fields.insert(field, name == "step" ? FormatField{.label = name, .use = FormatField::Use::step}
                                                   : FormatField{.label = name, .metric = catalogue.metric_id({name})});
    }
    field->group = group;
    rule.has_metrics |= field->use == FormatField::Use::metric;
  }
  for (const FormatField& field : rule.fields) {
    if (field.group == 0) node.reject(fmt::format("this pattern has no group named \"{}\"", field.label));
  }
  if (rule.fields.empty()) node.reject("this pattern has no named group; write one as (?P<loss>\\S+)");
}

void index_labels(LineRule& rule) {
  rule.fields_by_last_byte.resize(256);
  for (size_t index = 0; index < rule.fields.size(); ++index) {
    const std::string& label = rule.fields[index].label;
    auto& bucket = rule.fields_by_last_byte[static_cast<unsigned char>(label.back())];
    const auto shorter = [&](uint16_t other) { return rule.fields[other].label.size() < label.size(); };
    bucket.insert(std::ranges::find_if(bucket, shorter), index);
  }
}

LineRule read_rule(FormatCatalogue& catalogue, const yaml::Node& node, const std::string& where) {
  node.allow_keys({"match",        "needs",  "unless",  "syntax",     "pattern",  "from_match", "following",  "step",
                   "without_step", "fields", "keep",    "dimensions", "process",  "require",    "non_finite", "finite",
                   "wrong",        "failed", "summary", "exact",      "fallback", "example"},
                  where);
  const yaml::Node* pattern = node.find("pattern");
  if (pattern != nullptr && node.find("syntax") != nullptr) pattern->reject("give a pattern or a syntax, not both");
  LineRule rule{.format = catalogue.formats.size(),
                .syntax = pattern != nullptr ? Syntax::pattern
                                             : choice_in<Syntax>(node, "syntax", {"labels", "json", "table", "bar"}),
                .match = words_in(node, "match"),
                .needs = words_in(node, "needs"),
                .unless = words_in(node, "unless"),
                .without_step = choice_in<WithoutStep>(node, "without_step", {"ignore", "count", "bar", "block"}),
                .from_match = flag_in(node, "from_match"),
                .summary = flag_in(node, "summary"),
                .exact = flag_in(node, "exact"),
                .example = text_in(node, "example")};
  rule.following = static_cast<int>(count_in(node, "following", rule.syntax == Syntax::table ? 1000 : 0));
  if (rule.match.empty() && pattern == nullptr)
    node.reject("a line needs `match`, the text that marks it, or a `pattern`");
  read_rule_fields(catalogue, node, rule);
  if (pattern != nullptr) read_pattern(catalogue, *pattern, rule);
  const bool has_step = std::ranges::find(rule.fields, FormatField::Use::step, &FormatField::use) != rule.fields.end();
  if (!has_step && rule.syntax == Syntax::table) node.reject("a table needs `step`, the column that numbers its rows");
  if (!has_step && rule.without_step == WithoutStep::ignore) rule.without_step = WithoutStep::count;
  if (!has_step && !rule.has_metrics && rule.without_step != WithoutStep::bar && rule.syntax != Syntax::bar) {
    node.reject("this line reads nothing; give it `fields` or `step`");
  }
  if (rule.syntax == Syntax::labels) index_labels(rule);
  return rule;
}

}  // namespace

void add_format(FormatCatalogue& catalogue, const yaml::Node& node) {
  const std::string& name = node.at("name").text("name");
  const std::string where = fmt::format("in format \"{}\"", name);
  node.allow_keys({"name", "title", "first_step", "axis", "file", "document", "lines", "tags", "events"}, where);
  const yaml::Node* lines = node.find("lines");
  if (const yaml::Node* events = node.find("events")) {
    for (const yaml::Node& event : events->items("events")) catalogue.events.push_back(read_event_rule(event, where));
    if (lines == nullptr && node.find("tags") == nullptr) return;
  }
  if (lines != nullptr) {
    for (const yaml::Node& line : lines->items("lines")) catalogue.rules.push_back(read_rule(catalogue, line, where));
  }
  catalogue.formats.push_back({.name = name,
                               .title = text_in(node, "title", name),
                               .axis = choice_in<Axis>(node, "axis", {"step", "samples", "size", "run"}),
                               .first_step = count_in(node, "first_step", 1),
                               .file = flag_in(node, "file"),
                               .document = text_in(node, "document"),
                               .tags = fields_in(catalogue, node, "tags")});
}

}  // namespace shakedown::evidence
