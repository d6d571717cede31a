#include "suite/keys/fields.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

#include "base/escape.h"
#include "base/json.h"
#include "base/size.h"
#include "base/text.h"

namespace shakedown::suite {
namespace {

yaml::Node merged_keeping(const yaml::Node& base, const yaml::Node& over, bool keep_nulls) {
  if (!over.is_map()) return over;
  std::vector<yaml::Entry> entries;
  if (base.is_map()) entries = base.entries();
  for (const yaml::Entry& entry : over.entries()) {
    const auto old = std::ranges::find(entries, entry.name(), &yaml::Entry::name);
    const bool is_env = entry.name() == "env";
    if (entry.value.is_null() && !keep_nulls) {
      if (old != entries.end()) entries.erase(old);
    } else if (old == entries.end()) {
      entries.push_back({entry.key, merged_keeping({}, entry.value, is_env)});
    } else {
      *old = {entry.key, merged_keeping(old->value, entry.value, is_env)};
    }
  }
  return make_map(over.place(), std::move(entries));
}

}  // namespace

Field::Field(const yaml::Entry& entry) : node(entry.value), what('"' + entry.name() + '"') {}

void Field::must_be(std::string_view wanted) const {
  const std::string other = node.is_list() ? "a list" : node.is_map() ? "a map" : "empty";
  node.reject(
      fmt::format("{} must be {}, but it is {}", what, wanted, node.is_scalar() ? in_quotes(node.text()) : other));
}

const std::string& Field::text() const {
  if (node.is_null() || trim(node.text(what)).empty()) node.reject(what + " is empty; give it a value");
  return node.text();
}

std::vector<std::string> Field::texts() const {
  std::vector<std::string> result;
  for (const yaml::Node& item : items_of(node, what)) {
    result.push_back(item.text("each item of " + what));
    if (trim(result.back()).empty()) item.reject(fmt::format("an item of {} is empty; remove it", what));
  }
  return result;
}

std::map<std::string, std::string> Field::text_map() const {
  std::map<std::string, std::string> result;
  for (const yaml::Entry& entry : node.entries(what)) result[entry.name()] = Field(entry).text();
  return result;
}

const std::string& Field::one_of(const std::vector<std::string>& choices) const {
  if (std::ranges::find(choices, text()) == choices.end()) {
    node.reject(fmt::format("{} cannot be {}{}", what, in_quotes(text()), suggest(text(), choices)));
  }
  return text();
}

int64_t Field::integer(int64_t least, int64_t most) const {
  const int64_t value = node.integer(what);
  if (value < least) must_be(fmt::format("at least {}", least));
  if (value > most) must_be(fmt::format("at most {}", most));
  return value;
}

Duration Field::duration() const {
  const auto value = node.is_scalar() ? parse_duration(node.text()) : std::nullopt;
  if (!value || *value <= Duration(0)) must_be("a time above zero with its unit, such as 90s, 10m or 1h30m");
  return *value;
}

Time Field::date() const {
  const auto value = node.is_scalar() ? parse_date(node.text()) : std::nullopt;
  if (!value) must_be("a date such as 2027-02-01");
  return *value;
}

int64_t Field::bytes() const {
  const auto size = node.is_scalar() ? parse_size(node.text()) : std::nullopt;
  if (!size) must_be("a size with its unit, such as 512Mi or 64Gi");
  return *size;
}

void Field::add_env(Env& env) const {
  for (const yaml::Entry& entry : node.entries(what)) {
    check_variable_name(entry.key);
    env[entry.name()] = entry.value.is_null() ? std::nullopt : std::optional(entry.value.text(Field(entry).what));
  }
}

void reject_key(const yaml::Node& key, std::string_view where, const std::vector<std::string>& valid) {
  key.reject(fmt::format("unknown key {} in {}{}", in_quotes(key.text()), where, suggest(key.text(), valid)));
}

std::string in_quotes(std::string_view text) { return '"' + printable_line(text, 200) + '"'; }

std::vector<yaml::Node> items_of(const yaml::Node& node, std::string_view what) {
  return node.is_scalar() ? std::vector{node} : node.items(what);
}

void check_plain_name(const yaml::Node& name, std::string_view kind) {
  constexpr size_t kLongestName = 100;
  const std::string& text = name.text();
  static const RE2 kName(R"(\w[\w.+-]*)");
  if (text.size() > kLongestName || !RE2::FullMatch(text, kName)) {
    name.reject(
        fmt::format("{} cannot name {}; use up to {} letters, digits and \"_\", with \"-\", \".\" or \"+\" between",
                    in_quotes(text), kind, kLongestName));
  }
}

void check_variable_name(const yaml::Node& name) {
  static const RE2 kName(R"([A-Za-z_]\w*)");
  static const RE2 kOurs(
      "SHAKEDOWN_(HOSTS?|SLICES?|RANKS?|COORDINATOR|RUN|JOB|STEPS|ATTEMPT|SOURCE|OUTPUT|SHARED|DUMP_HLO)");
  const std::string_view text = name.text();
  if (!RE2::FullMatch(text, kName)) {
    // What follows "=" may be a secret's value.
    const size_t equals = text.find('=');
    const std::string shown =
        equals == std::string_view::npos ? std::string(text) : fmt::format("{}=...", text.substr(0, equals));
    name.reject(in_quotes(shown) + " cannot name a variable; use letters, digits and \"_\", with no digit first");
  }
  if (RE2::FullMatch(text, kOurs)) name.reject(fmt::format("Shakedown sets {} itself; choose another name", text));
}

bool is_literal(const yaml::Node& node) {
  if (!node.is_scalar() || !node.is_plain()) return false;
  const std::string& text = node.text();
  if (text == "true" || text == "false") return true;
  if (const auto whole = parse_int(text)) return std::to_string(*whole) == text;
  const auto number = parse_double(text);
  if (!number || !std::isfinite(*number)) return false;
  const std::string shortest = fmt::format("{}", *number);
  return text == shortest || text == shortest + ".0";
}

Json json_of(const yaml::Node& node) {
  if (node.is_scalar()) return is_literal(node) ? Json::parse(node.text()) : Json(node.text());
  if (node.is_null()) return nullptr;
  Json json = node.is_list() ? Json::array() : Json::object();
  if (node.is_list()) {
    for (const yaml::Node& item : node.items()) json.push_back(json_of(item));
  } else {
    for (const yaml::Entry& entry : node.entries()) json[entry.name()] = json_of(entry.value);
  }
  return json;
}

yaml::Node make_map(const yaml::Place& place, std::vector<yaml::Entry> entries) {
  return yaml::Node(std::make_shared<yaml::Node::Data>(
      yaml::Node::Data{.kind = yaml::Node::Kind::map, .place = place, .entries = std::move(entries)}));
}

yaml::Node merged(const yaml::Node& base, const yaml::Node& over) { return merged_keeping(base, over, false); }

}  // namespace shakedown::suite
