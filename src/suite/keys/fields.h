// How the keys of a suite's maps are declared and read: one row of a table a key.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.h"
#include "base/time.h"
#include "base/yaml.h"

namespace shakedown::suite {

using Env = std::map<std::string, std::optional<std::string>>;

// A key's value, with its ${{ }} filled in. Each reader rejects what does not fit, with the place and a remedy.
struct Field {
  explicit Field(const yaml::Entry& entry);

  // Not empty.
  const std::string& text() const;
  // A list, or one item. None is empty.
  std::vector<std::string> texts() const;
  std::map<std::string, std::string> text_map() const;
  const std::string& one_of(const std::vector<std::string>& choices) const;
  bool boolean() const { return node.boolean(what); }
  double number() const { return node.number(what); }
  int64_t integer(int64_t least, int64_t most) const;
  int count(int least, int most) const { return static_cast<int>(integer(least, most)); }
  // Above zero.
  Duration duration() const;
  Time date() const;
  int64_t bytes() const;
  // Lays an `env` map over `env`.
  void add_env(Env& env) const;
  // Throws `"key" must be WANTED, but it is "value"`.
  [[noreturn]] void must_be(std::string_view wanted) const;

  yaml::Node node;
  std::string what;  // the key, in quotes
};

template <typename Spec>
struct Key {
  std::string_view name;
  void (*read)(const Field&, Spec&);
};

[[noreturn]] void reject_key(const yaml::Node& key, std::string_view where, const std::vector<std::string>& valid);

// `where` reads like `stack "nightly"`.
template <typename Keys>
const auto& find_key(const Keys& keys, const yaml::Node& key, std::string_view where) {
  for (const auto& known : keys) {
    if (known.name == key.text()) return known;
  }
  std::vector<std::string> valid;
  valid.reserve(std::size(keys));
  for (const auto& known : keys) valid.emplace_back(known.name);
  reject_key(key, where, valid);
}

template <typename Keys>
void check_keys(const Keys& keys, const yaml::Node& map, std::string_view where) {
  for (const yaml::Entry& entry : map.entries(where)) find_key(keys, entry.key, where);
}

template <typename Keys, typename Spec>
void read_keys(const Keys& keys, const yaml::Node& map, std::string_view where, Spec& spec) {
  for (const yaml::Entry& entry : map.entries(where)) find_key(keys, entry.key, where).read(Field(entry), spec);
}

// In quotes, on one line, and cut short: for messages.
std::string in_quotes(std::string_view text);
// A list's items, or the one scalar.
std::vector<yaml::Node> items_of(const yaml::Node& node, std::string_view what);
// For stacks, targets, axes and vars, whose names reach file names and ${{ }}.
void check_plain_name(const yaml::Node& name, std::string_view kind);
void check_variable_name(const yaml::Node& name);
// Written without quotes as a number, true or false, and JSON would write it the same: 2 and 0.5, but not 3.10.
bool is_literal(const yaml::Node& node);
Json json_of(const yaml::Node& node);

yaml::Node make_map(const yaml::Place& place, std::vector<yaml::Entry> entries);
// Maps merge by key, at every depth, and anything else is replaced. Null removes a key, but stays within `env`.
yaml::Node merged(const yaml::Node& base, const yaml::Node& over);

}  // namespace shakedown::suite
