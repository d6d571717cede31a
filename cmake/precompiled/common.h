// The library code that nearly every folder uses, parsed and compiled once. It holds nothing of Shakedown's own, so
// that no edit makes it stale.
#pragma once

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cmath>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <string>
#include <thread>
#include <unordered_map>
#include <variant>
#include <vector>

namespace precompiled {
using Json = nlohmann::ordered_json;
using Strings = std::vector<std::string>;
}  // namespace precompiled

// Json's large members. Were they open to inlining, each folder would optimise the whole parser and printer again.
#define SHAKEDOWN_LARGE_JSON_MEMBERS(prefix)                                                       \
  namespace nlohmann {                                                                             \
  prefix ordered_json::basic_json(const ordered_json&);                                            \
  prefix ordered_json::basic_json(initializer_list_t, bool, value_t);                              \
  prefix ordered_json::json_value::json_value(value_t);                                            \
  prefix void ordered_json::json_value::destroy(value_t);                                          \
  prefix std::string ordered_json::dump(int, char, bool, error_handler_t) const;                   \
  prefix ordered_json& ordered_json::operator[](std::string);                                      \
  prefix void ordered_json::push_back(ordered_json&&);                                             \
  prefix void ordered_json::push_back(const ordered_json&);                                        \
  prefix bool ordered_json::operator==(const ordered_json&) const noexcept;                        \
  prefix ordered_json ordered_json::parse(std::string&&, parser_callback_t, bool, bool);           \
  prefix ordered_json ordered_json::parse(std::string&, parser_callback_t, bool, bool);            \
  prefix ordered_json ordered_json::parse(const std::string&, parser_callback_t, bool, bool);      \
  prefix ordered_json ordered_json::parse(std::string_view&&, parser_callback_t, bool, bool);      \
  prefix ordered_json ordered_json::parse(std::string_view&, parser_callback_t, bool, bool);       \
  prefix ordered_json ordered_json::parse(const std::string_view&, parser_callback_t, bool, bool); \
  namespace detail {                                                                               \
  prefix type_error type_error::create(int, const std::string&, ordered_json*);                    \
  prefix type_error type_error::create(int, const std::string&, const ordered_json*);              \
  prefix out_of_range out_of_range::create(int, const std::string&, ordered_json*);                \
  prefix out_of_range out_of_range::create(int, const std::string&, const ordered_json*);          \
  prefix invalid_iterator invalid_iterator::create(int, const std::string&, ordered_json*);        \
  prefix invalid_iterator invalid_iterator::create(int, const std::string&, const ordered_json*);  \
  }                                                                                                \
  }
SHAKEDOWN_LARGE_JSON_MEMBERS(extern template __attribute__((noinline)))

namespace precompiled {

// Never called. The templates that it uses are instantiated here, and not in each folder.
inline void instantiate(Json& json, std::string& text, Strings& list, std::set<std::string>& set,
                        std::map<std::string, std::string>& map, std::vector<std::string_view>& views,
                        std::vector<std::filesystem::path>& paths, std::vector<double>& numbers) {
  const std::string& key = text;
  const std::string_view view = text;
  const Json& fixed = json;
  json = {{"a", 1}, {"b", key}, {"c", 1.5}, {"d", true}, {"e", list}, {"f", map}, {"g", 1L}, {"h", 1UL}, {"i", view}};
  json["a"] = Json::array({nullptr, std::string(), Json::object()});
  json[0] = fixed["a"][0].at("a").at(key).at(0);
  json.at("a").get_to(text);
  json.erase("a");
  json.update(fixed);
  list = fixed.get<Strings>();
  map = fixed.get<std::map<std::string, std::string>>();
  for (const auto& [name, value] : fixed.items()) list.push_back(value.value("a", name) + value.value("a", ""));
  for (const auto& [name, value] : json.items()) value = value.value("a", Json()) == "a" && value.contains(name);
  for (const Json& item : fixed) json = item.find("a") != item.end() && item.contains("a") && item.get<bool>();
  for (Json& item : json) item = *item.find(key);
  text = fmt::format("{} {} {} {} {} {}", key, view, fixed.get<int>(), fixed.get<double>(), fixed.get<long>(),
                     fixed.get<unsigned long>());

  list = Strings{key, fixed.get<std::string>()};
  list = Strings(set.begin(), set.end());
  list.push_back(key);
  list.emplace_back(view);
  list.insert(list.end(), list.begin(), list.end());
  list.insert(list.end(), {key});
  list.erase(std::ranges::find(list, key));
  std::ranges::sort(list);
  set = std::set<std::string>(set);
  set.insert(key);
  set.insert(std::string());
  set.erase(key);
  map = std::map<std::string, std::string>(map);
  map[key] = map[std::string()] + map.at(key);
  map.emplace(key, key);
  if (map.contains(key) && set.contains(key)) map.erase(map.find(key));
  views.push_back(view);
  views.emplace_back(key);
  paths.push_back(paths.front() / key / view / "a");
  paths.push_back(paths.front());
  numbers.push_back(numbers.front());
  std::ranges::sort(numbers);
}

}  // namespace precompiled
