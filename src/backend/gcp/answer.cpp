#include "backend/gcp/answer.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "base/escape.h"
#include "base/text.h"

namespace shakedown::backend::gcp {
namespace {

const Json& value_at(const Json& json, const std::string& pointer) {
  static const Json kNone;
  const Json::json_pointer path(pointer);
  return json.contains(path) ? json.at(path) : kNone;
}

int number_at(const Json& json, const std::string& pointer) {
  const Json& value = value_at(json, pointer);
  return value.is_number_integer() ? value.get<int>() : 0;
}

// The status alone does not decide: 429 and 403 each stand for rate limits and for quotas, and 503 for a stock-out.
CallResult outcome_of(int status, const Json& error) {
  const std::string text = lower(dump_json(error));
  const auto says = [&](std::initializer_list<const char*> marks) {
    return std::ranges::any_of(marks, [&](const char* mark) { return contains(text, mark); });
  };
  if (says({"ratelimitexceeded", "rate_limit_exceeded", "per minute", "per second", "perminute"}))
    return CallResult::passing;
  if (says({"quotaexceeded", "quota_exceeded", "quota '", "quota limit '", "resource_pool_exhausted", "stockout",
            "no more capacity", "insufficient capacity", "insufficient reserved capacity",
            "does not have enough resources", "does not have available resources"})) {
    return CallResult::no_room;
  }
  if (status == 409) return says({"already"}) ? CallResult::exists : CallResult::passing;
  if (status == 404) return CallResult::missing;
  if (status == 401 || status == 403) return CallResult::denied;
  return status == 408 || status == 429 || status >= 500 ? CallResult::passing : CallResult::refused;
}

}  // namespace

std::string text_at(const Json& json, const std::string& pointer) {
  const Json& value = value_at(json, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

Json list_at(const Json& json, const std::string& pointer) {
  const Json& value = value_at(json, pointer);
  return value.is_array() ? value : Json::array();
}

Answer read_answer(int http_status, std::string_view body) {
  Json json = Json::parse(body, nullptr, false);
  const bool good = http_status / 100 == 2;
  if (good && json.is_object()) return {CallResult::fine, "", std::move(json)};
  // A proxy's page must not pass for an empty list.
  if (good) return {CallResult::passing, "the reply is not JSON: " + printable_line(body, 200)};
  if (!json.is_object()) json = Json::object();
  const std::string message = text_at(json, "/error/message");
  return {outcome_of(http_status, json),
          fmt::format("{} (HTTP {})", printable_line(message.empty() ? body : message, 1000), http_status)};
}

Answer read_status(const Json& status) {
  enum Code { invalid_argument = 3, not_found = 5, already_exists = 6, permission_denied = 7, out_of_range = 11 };
  const int code = number_at(status, "/code");
  if (code == already_exists) return {CallResult::exists, text_at(status, "/message")};
  const bool is_wrong = code == invalid_argument || code == not_found || code == out_of_range;
  const int http_status = is_wrong ? 400 : code == permission_denied ? 403 : 500;
  return {outcome_of(http_status, status), printable_line(text_at(status, "/message"), 1000)};
}

std::optional<Answer> read_operation(const Json& operation) {
  const Json& error = value_at(operation, "/error");
  if (value_at(operation, "/done") == true) return error.is_null() ? Answer() : read_status(error);
  if (text_at(operation, "/status") != "DONE") return std::nullopt;
  if (error.is_null()) return Answer();
  std::vector<std::string> messages;
  for (const Json& one : list_at(error, "/errors")) messages.push_back(text_at(one, "/message"));
  return Answer{outcome_of(number_at(operation, "/httpErrorStatusCode"), error),
                printable_line(join(messages, " "), 1000)};
}

}  // namespace shakedown::backend::gcp
