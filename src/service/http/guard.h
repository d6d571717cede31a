// Who may ask what: the token, the Host header, and requests that another site makes a browser send.
#pragma once

#include <string>
#include <vector>

#include "service/http/router.h"

namespace shakedown::service::http {

struct Guard {
  std::string token;               // not empty
  std::string upload_token;        // may be empty
  bool open_reading = false;       // only changes need the token
  bool loopback_only = true;       // no other address can be this server's
  std::vector<std::string> hosts;  // its names besides localhost, in lower case
  std::string origin;              // "https://ci.example.org": the dashboard's, where a proxy stands before it

  // Throws a Refusal. Needs only the request's head.
  void admit(const Request& request, Access access) const;
  // A Set-Cookie value with which a browser may read, and change nothing.
  std::string reading_cookie() const;
  // And one that takes it away.
  std::string expired_cookie() const;
  bool has_reading_cookie(const Request& request) const;
};

// Adds the headers that every response has, unless it has its own.
void add_security_headers(Response& response);

}  // namespace shakedown::service::http
