// What Google Cloud's replies mean for the caller.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace shakedown::backend::gcp {

enum class CallResult {
  fine,
  passing,  // a rate limit, a server's fault or no reply: ask again
  no_room,  // a quota or a stock-out
  exists,
  missing,
  denied,
  refused,
};

struct Answer {
  CallResult outcome = CallResult::fine;
  std::string message;
  Json body;

  bool ok() const { return outcome == CallResult::fine; }
};

Answer read_answer(int http_status, std::string_view body);
// A google.rpc.Status, as in the TPU API's operations and failed resources.
Answer read_status(const Json& status);
// An operation of either API; none while it runs.
std::optional<Answer> read_operation(const Json& operation);

// The value at a JSON pointer, or an empty one if there is none of that type.
std::string text_at(const Json& json, const std::string& pointer);
Json list_at(const Json& json, const std::string& pointer);

}  // namespace shakedown::backend::gcp
