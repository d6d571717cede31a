#include "service/http/guard.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <openssl/crypto.h>

#include <algorithm>

#include "base/escape.h"
#include "base/hash.h"
#include "base/text.h"
#include "service/http/listener.h"

namespace shakedown::service::http {
namespace {

// Comparing digests hides the length too.
bool is_same_secret(std::string_view given, std::string_view secret) {
  const std::string left = sha256_hex(given);
  const std::string right = sha256_hex(secret);
  return CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

// Browsers send a host's cookies to all its ports, so each token has a name of its own.
std::string cookie_name(const std::string& token) { return "shakedown-" + sha256_hex("name:" + token).substr(0, 8); }
std::string cookie_value(const std::string& token) { return sha256_hex("read:" + token); }

// Another site can point a name of its own at this server, and then read from it; it cannot do so with an address.
bool is_own_host(const Guard& guard, const std::string& host) {
  if (host == "localhost" || host == "[::1]" || std::ranges::count(guard.hosts, host) > 0) return true;
  in_addr four{};
  if (inet_pton(AF_INET, host.c_str(), &four) == 1)
    return !guard.loopback_only || ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET;
  in6_addr six{};
  return !guard.loopback_only && host.starts_with('[') && host.ends_with(']') &&
         inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &six) == 1;
}

bool is_from_another_site(const Guard& guard, const Request& request) {
  const std::string_view site = request.header("sec-fetch-site");
  if (!site.empty() && site != "same-origin" && site != "none") return true;
  if (!request.headers.contains("origin")) return false;
  const std::string origin = lower(request.header("origin"));
  const std::string host = lower(request.header("host"));
  return origin != "http://" + host && origin != "https://" + host && (origin.empty() || origin != guard.origin);
}

bool has_token(const std::string& token, const Request& request) {
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view given = request.header("authorization");
  return !token.empty() && lower(given.substr(0, kScheme.size())) == kScheme &&
         is_same_secret(trim(given.substr(kScheme.size())), token);
}

std::string cookie_with(const Guard& guard, const std::string& value) {
  return fmt::format("{}={}; Path=/; HttpOnly; SameSite=Strict{}", cookie_name(guard.token), value,
                     guard.origin.starts_with("https:") ? "; Secure" : "");
}

}  // namespace

void Guard::admit(const Request& request, Access access) const {
  if (access == Access::signed_) return;
  if (const std::string host = host_in(request.header("host")); !is_own_host(*this, host)) {
    throw Refusal(403, fmt::format("this server is not \"{}\"; start it with --url or --allow-host for that name",
                                   printable_line(host, 100)));
  }
  if ((access == Access::change || access == Access::upload) && is_from_another_site(*this, request))
    throw Refusal(403, "a page of another site may change nothing here");
  if (access == Access::anyone || has_token(token, request)) return;
  if (has_token(upload_token, request)) {
    if (access == Access::upload) return;
    throw Refusal(401, "the token for uploads serves `run --server` alone");
  }
  if (access == Access::read && (open_reading || has_reading_cookie(request))) return;
  if (lower(request.header("authorization")).starts_with("bearer "))
    throw Refusal(401, "that is not this server's token");
  throw Refusal(401, "this needs the server's token, as the header \"Authorization: Bearer TOKEN\"");
}

std::string Guard::reading_cookie() const { return cookie_with(*this, cookie_value(token)); }

std::string Guard::expired_cookie() const { return cookie_with(*this, "") + "; Max-Age=0"; }

bool Guard::has_reading_cookie(const Request& request) const {
  const std::string start = cookie_name(token) + '=';
  return std::ranges::any_of(split(request.header("cookie"), ';'), [&](std::string_view cookie) {
    cookie = trim(cookie);
    return cookie.starts_with(start) && is_same_secret(cookie.substr(start.size()), cookie_value(token));
  });
}

void add_security_headers(Response& response) {
  Fields& headers = response.headers;
  headers.try_emplace("content-security-policy", "default-src 'none'; frame-ancestors 'none'; sandbox");
  headers.try_emplace("x-content-type-options", "nosniff");
  headers.try_emplace("x-frame-options", "DENY");
  headers.try_emplace("referrer-policy", "same-origin");
  headers.try_emplace("cache-control", "no-store");
  // Badges are made to be shown on other sites.
  if (!response.type.starts_with("image/svg+xml")) headers.try_emplace("cross-origin-resource-policy", "same-origin");
  if (response.status == 401) headers.try_emplace("www-authenticate", "Bearer");
}

}  // namespace shakedown::service::http
