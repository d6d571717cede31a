// The stored form of specifications: JSON without the members that are empty, since a run holds thousands.
// A heavy header, for the specifications' own source files.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <type_traits>

#include "base/enums.h"
#include "base/json.h"
#include "base/time.h"

namespace shakedown {

// Each type lists its members once, in a function that is given one of these two: `field("name", value.name)`.
class FieldWriter {
 public:
  explicit FieldWriter(Json& json) : json_(json) { json_ = Json::object(); }

  template <typename Value>
  void operator()(const char* key, const Value& value) const {
    if constexpr (requires { value.empty(); }) {
      if (value.empty()) return;
    }
    json_[key] = value;
  }

  template <Worded Enum>
  void operator()(const char* key, const Enum& value) const {
    (*this)(key, name_of(value));
  }
  template <typename Value>
  void operator()(const char* key, const std::optional<Value>& value) const {
    if (!value) return;
    if constexpr (std::is_same_v<Value, Duration>) {
      json_[key] = value->count();
    } else {
      json_[key] = *value;
    }
  }
  void operator()(const char* key, Time value) const { json_[key] = value.time_since_epoch().count(); }

 private:
  Json& json_;
};

// A key that is missing keeps its default, so that what an earlier release stored still opens.
class FieldReader {
 public:
  explicit FieldReader(const Json& json) : json_(json) {}

  template <typename Value>
  void operator()(const char* key, Value& value) const {
    const auto found = json_.find(key);
    if (found == json_.end()) return;
    if constexpr (std::is_same_v<Value, std::optional<Duration>>) {
      value = Duration(found->template get<int64_t>());
    } else if constexpr (std::is_same_v<Value, Time>) {
      value = Time(Duration(found->template get<int64_t>()));
    } else if constexpr (Worded<Value>) {
      value = enum_named<Value>(found->template get<std::string>()).value_or(value);
    } else {
      found->get_to(value);
    }
  }

 private:
  const Json& json_;
};

}  // namespace shakedown

// NOLINTBEGIN(bugprone-macro-parentheses)
// Calls `field` for these members of `value`. A member's key is its own name: "run" for work.run.
#define SHAKEDOWN_FIELD(member) field(&#member[std::string_view(#member).rfind('.') + 1], value.member);
#define SHAKEDOWN_FIELDS(...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(SHAKEDOWN_FIELD, __VA_ARGS__))

// These define to_json and from_json, from a function `fields(value, field)` or from a list of members.
#define SHAKEDOWN_STORED_BY(Type, fields)                                           \
  void to_json(Json& json, const Type& value) { fields(value, FieldWriter(json)); } \
  void from_json(const Json& json, Type& value) { fields(value = Type(), FieldReader(json)); }
#define SHAKEDOWN_STORED(Type, ...)                                                                         \
  void fields_of_##Type(auto& value, const auto& field){SHAKEDOWN_FIELDS(__VA_ARGS__)} SHAKEDOWN_STORED_BY( \
      Type, fields_of_##Type)
// NOLINTEND(bugprone-macro-parentheses)
