// URLs and their percent escapes, by uriparser.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace shakedown {

// For one segment of a path, or one value of a query.
std::string url_encoded(std::string_view text);
// A % that starts no escape stays, as it does for pip and git.
std::string url_decoded(std::string_view text);
// Nothing if an escape is malformed or stands for a NUL.
std::optional<std::string> strictly_url_decoded(std::string_view text);

struct WebAddress {
  std::string origin;    // as written: "https://example.org:8443"
  std::string host;      // in lower case; an IPv6 address has its brackets
  bool is_plain = true;  // it has no login, query or fragment
};
// Nothing for what is not an http or https URL.
std::optional<WebAddress> parse_web_address(std::string_view url);

}  // namespace shakedown
