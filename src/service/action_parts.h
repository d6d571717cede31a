// What the routes that change something share.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "app/served.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "service/http/router.h"

namespace shakedown::service {

// A request's JSON body. A key that is not known is refused, since a slip would otherwise do something else.
class ActionBody {
 public:
  ActionBody(const http::Request& request, const std::vector<std::string>& keys) : json_(request.json()) {
    for (const auto& [key, value] : json_.items()) {
      if (std::ranges::count(keys, key) == 0)
        reject("unknown key \"{}\" in the body{}", key, keys.empty() ? "; it takes none" : suggest(key, keys));
    }
  }

  std::string text(const char* key) const { return read<std::string>(key, &Json::is_string, "text").value_or(""); }
  bool flag(const char* key) const { return read<bool>(key, &Json::is_boolean, "true or false").value_or(false); }
  std::optional<int64_t> id(const char* key) const { return read<int64_t>(key, &Json::is_number_integer, "an id"); }
  std::vector<std::string> texts(const char* key) const {
    const Json list = read<Json>(key, &Json::is_array, "a list of names").value_or(Json::array());
    if (!std::all_of(list.begin(), list.end(), [](const Json& item) { return item.is_string(); }))
      reject("\"{}\" must be a list of names", key);
    return list.get<std::vector<std::string>>();
  }

 private:
  template <typename Value>
  std::optional<Value> read(const char* key, bool (Json::*fits)() const, const char* kind) const {
    const auto found = json_.find(key);
    if (found == json_.end() || found->is_null()) return std::nullopt;
    if (!((*found).*fits)()) reject("\"{}\" must be {}", key, kind);
    return found->get<Value>();
  }

  Json json_;
};

// What app/ refuses is no fault of the request's form, so it answers 409.
template <typename Action>
auto unless_in_conflict(Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw http::Refusal(409, error.what());
  }
}

inline app::OnStarted answer_with_run(http::Reply reply) {
  return [reply = std::move(reply)](const app::Started& started) {
    if (!started.error.empty()) return reply(http::error_response(started.bad_input ? 409 : 500, started.error));
    reply(http::json_response({{"run", started.run}}, started.run ? 202 : 200));
  };
}

}  // namespace shakedown::service
