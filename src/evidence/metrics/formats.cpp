#include "evidence/metrics/formats.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <set>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "evidence/metrics/aggregate.h"
#include "protocol/marks.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kMostCachedCatalogues = 256;

constexpr auto kOtherLiterals = std::to_array<std::pair<std::string_view, OtherLiteral>>({
    {protocol::kMarkStart, OtherLiteral::mark},
    {"RERUN", OtherLiteral::rerun},
    {" rerun", OtherLiteral::rerun},
});
// One of these two lists comes last.
constexpr auto kGuessLiterals = std::to_array<std::string_view>({"loss", "Loss", "LOSS", "poch", "POCH"});
constexpr auto kNonFiniteLiterals = std::to_array<std::string_view>({" nan", "=nan", ":nan", "NaN", "ss: inf"});

// From 54 literals on, Vectorscan changes to a search that is a quarter slower.
std::string shared_stem(const std::string& match) {
  for (const char* stem : {"heckpoint ", "Finished ", R"("key": ")", R"("loss")"}) {
    if (contains(match, stem)) return stem;
  }
  return match;
}

// In lower case; none if a line can match without any.
std::vector<std::string> words_of_pattern(const std::string& pattern) {
  re2::FilteredRE2 filtered(3);
  int id = 0;
  std::vector<std::string> words;
  if (filtered.Add(pattern, RE2::Quiet, &id) != RE2::NoError) return {};
  filtered.Compile(&words);
  std::vector<int> without_words;
  filtered.AllPotentials({}, &without_words);
  const bool plain = std::ranges::all_of(words, [](const std::string& word) {
    return !word.empty() && std::ranges::all_of(word, [](char c) { return c >= ' ' && c <= '~'; });
  });
  return without_words.empty() && plain ? words : std::vector<std::string>();
}

int group_named(const RE2& pattern, const std::string& name) {
  const auto found = pattern.NamedCapturingGroups().find(name);
  return found == pattern.NamedCapturingGroups().end() ? 0 : found->second;
}

int value_group(const RE2& pattern, const std::string& metric = "") {
  if (const int named = group_named(pattern, "value")) return named;
  if (const int named = group_named(pattern, metric)) return named;
  const int first = group_named(pattern, "step") == 1 ? 2 : 1;
  return first <= pattern.NumberOfCapturingGroups() ? first : 0;
}

void add_suite_pattern(FormatCatalogue& catalogue, const std::string& name, const std::string& pattern) {
  if (const auto problem = pattern_problem(pattern)) reject("the pattern of metric \"{}\" {}", name, *problem);
  LineRule rule{.format = catalogue.formats.size(), .syntax = Syntax::pattern, .has_metrics = true};
  compile_pattern(rule, pattern);
  rule.fields.push_back({.metric = catalogue.metric_id({name, true}), .group = value_group(*rule.pattern, name)});
  const int step = group_named(*rule.pattern, "step");
  if (step != 0) rule.fields.push_back({.use = FormatField::Use::step, .group = step});
  for (const auto& [label, group] : rule.pattern->NamedCapturingGroups()) {
    if (group != step && group != rule.fields.front().group)
      rule.fields.push_back({.label = label, .use = FormatField::Use::dimension, .group = group});
  }
  rule.without_step = step != 0 ? WithoutStep::ignore : WithoutStep::count;
  catalogue.rules.push_back(std::move(rule));
  Reach reach = step != 0 ? Reach::guessed : Reach::none;
  if (is_per_step(name)) reach = Reach::known;
  catalogue.formats.push_back(
      {.name = name, .title = fmt::format("the pattern of metric \"{}\"", name), .reach = reach});
}

// A suite's format takes the place of the built-in one of its name.
std::vector<yaml::Node> format_entries(const std::string& suite_formats) {
  std::vector<yaml::Node> entries;
  const auto add = [&](const yaml::Node& formats) {
    for (const yaml::Node& entry : formats.items("formats")) {
      const std::string& name = entry.at("name").text("name");
      std::erase_if(entries, [&](const yaml::Node& earlier) { return earlier.at("name").text() == name; });
      entries.push_back(entry);
    }
  };
  for (const EmbeddedFile& file : data_files("formats/")) add(yaml::parse(file.bytes, file.name));
  if (!suite_formats.empty()) add(yaml::parse(suite_formats, "formats"));
  return entries;
}

// A share is at most 1, so such a bound was written for torchtitan's own unit.
bool bounds_mfu_in_percent(const MetricOptions& options) {
  const auto bound = options.expect.find("mfu");
  return bound != options.expect.end() && (bound->second.min > 1.0 || bound->second.max > 1.0);
}

void read_mfu_in_percent(FormatCatalogue& catalogue) {
  for (LineRule& rule : catalogue.rules) {
    const auto field = std::ranges::find(rule.fields, "mfu", &FormatField::label);
    if (field != rule.fields.end() && catalogue.formats[rule.format].name == "torchtitan") field->shift = 0;
  }
}

std::shared_ptr<const FormatCatalogue> build_catalogue(const MetricOptions& options) {
  auto catalogue = std::make_shared<FormatCatalogue>();
  for (const yaml::Node& entry : format_entries(options.formats)) add_format(*catalogue, entry);
  if (bounds_mfu_in_percent(options)) read_mfu_in_percent(*catalogue);
  for (const auto& [name, rule] : options.rules) {
    if (!rule.pattern.empty()) add_suite_pattern(*catalogue, name, rule.pattern);
  }
  catalogue->loss = catalogue->metric_id({"loss"});
  std::vector<std::string> literals;
  LiteralFilter::Options filtering;
  for (size_t index = 0; index < catalogue->rules.size(); ++index) {
    const LineRule& rule = catalogue->rules[index];
    std::set<std::string> own;
    for (const std::string& match : rule.match) own.insert(rule.syntax == Syntax::json ? shared_stem(match) : match);
    literals.insert(literals.end(), own.begin(), own.end());
    catalogue->rule_of_literal.resize(literals.size(), index);
    if (rule.match.empty()) catalogue->rules_for_any_line.push_back(index);
    filtering.every_line |= rule.match.empty();
    filtering.ignore_case |= rule.syntax == Syntax::pattern;
  }
  std::set<std::string> of_events;
  for (const EventRule& rule : catalogue->events) of_events.insert(shared_stem(rule.match));
  literals.insert(literals.end(), of_events.begin(), of_events.end());
  catalogue->event_literals = of_events.size();
  for (const auto& [literal, purpose] : kOtherLiterals) literals.emplace_back(literal);
  const auto filter_with = [&](const auto& last) {
    std::vector<std::string> all = literals;
    all.insert(all.end(), last.begin(), last.end());
    return std::make_unique<LiteralFilter>(std::move(all), filtering);
  };
  catalogue->filter = filter_with(kNonFiniteLiterals);
  catalogue->guessing_filter = filter_with(kGuessLiterals);
  return catalogue;
}

}  // namespace

MetricId FormatCatalogue::metric_id(const MetricName& name) {
  const auto id = static_cast<MetricId>(std::ranges::find(metrics, name) - metrics.begin());
  if (id == metrics.size()) metrics.push_back(name);
  return id;
}

OtherLiteral FormatCatalogue::other_literal(size_t literal) const {
  const size_t index = literal - rule_of_literal.size();
  if (index < event_literals) return OtherLiteral::event;
  return index - event_literals < kOtherLiterals.size() ? kOtherLiterals.at(index - event_literals).second
                                                        : OtherLiteral::guess;
}

size_t match_position(const LineRule& rule, std::string_view text) {
  const auto held = [&](const std::string& word) { return contains(text, word); };
  if (!std::ranges::all_of(rule.needs, held) || std::ranges::any_of(rule.unless, held)) return std::string_view::npos;
  if (rule.syntax == Syntax::pattern) return 0;
  for (const std::string& word : rule.match) {
    if (const size_t at = text.find(word); at != std::string_view::npos) return rule.from_match ? at : 0;
  }
  return std::string_view::npos;
}

std::optional<std::string> compile_pattern(LineRule& rule, const std::string& pattern) {
  rule.pattern = std::make_shared<RE2>(pattern, RE2::Quiet);
  if (!rule.pattern->ok()) return fmt::format("is not a valid RE2 expression: {}", rule.pattern->error());
  if (rule.match.empty()) rule.match = words_of_pattern(pattern);
  return std::nullopt;
}

std::optional<std::string> pattern_problem(const std::string& pattern) {
  const RE2 compiled(pattern, RE2::Quiet);
  if (!compiled.ok()) return fmt::format("is not a valid RE2 expression: {}", compiled.error());
  if (value_group(compiled) == 0) return "has no group for the value; put brackets around it, as in 'goodput=(\\S+)'";
  return std::nullopt;
}

std::shared_ptr<const FormatCatalogue> catalogue_for(const MetricOptions& options) {
  std::vector<std::string> key = {options.formats, bounds_mfu_in_percent(options) ? "%" : ""};
  for (const auto& [name, rule] : options.rules) {
    if (!rule.pattern.empty()) key.insert(key.end(), {name, rule.pattern});
  }
  // Compiling takes longer than a trivial job does, and a run may have thousands.
  static std::mutex mutex;
  static std::map<std::vector<std::string>, std::shared_ptr<const FormatCatalogue>> cache;
  const std::lock_guard lock(mutex);
  if (const auto found = cache.find(key); found != cache.end()) return found->second;
  if (cache.size() == kMostCachedCatalogues) cache.clear();
  return cache[key] = build_catalogue(options);
}

void check_formats(const yaml::Node& formats) {
  FormatCatalogue scratch;
  for (const yaml::Node& entry : formats.items("formats")) add_format(scratch, entry);
}

std::vector<std::string> formats_looked_for(const MetricOptions& options) {
  std::vector<std::string> titles;
  for (const LogFormat& format : catalogue_for(options)->formats) titles.push_back(format.title);
  titles.insert(titles.end(), {"Megatron's golden values", "TensorBoard scalars", "JUnit XML", "any line with a loss"});
  return titles;
}

}  // namespace shakedown::evidence
