// What a reply's status and headers tell a client to do next.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "base/http_client.h"

namespace shakedown::github {

// A request that did not succeed.
class CallFailure : public std::runtime_error {
 public:
  enum class Kind {
    passing,  // no reply, or a fault on their side
    limited,  // a rate limit: nothing at all may be sent for a while
    denied,   // the login or its rights, which the operator can mend
    invalid   // asking again would not help
  };

  CallFailure(const std::string& message, int code, Kind which, std::optional<Duration> asked = std::nullopt)
      : std::runtime_error(message), status(code), kind(which), wait(asked) {}

  // How long to leave it, after `tries` earlier failures.
  Duration pause(int tries) const;

  int status;
  Kind kind;
  std::optional<Duration> wait;  // what the reply asked for
};

// `what` names the request, without a secret.
CallFailure failure_of(const HttpReply& reply, const std::string& what, Time now);
// The time until the limit is reset, if this reply used up the last of it.
std::optional<Duration> time_to_reset(const HttpReply& reply, Time now);
// By their clock.
std::optional<Time> date_of(const HttpReply& reply);
// Empty on the last page.
std::string next_page_of(const HttpReply& reply);

}  // namespace shakedown::github
