#include "model/credentials.h"

#include <algorithm>

#include "base/text.h"
#include "protocol/credential_names.h"

namespace shakedown {
namespace {

struct UrlSecret {
  size_t begin = 0;  // of what to take out
  size_t end = 0;
  std::string_view value;
};

bool only_names_a_variable(std::string_view text) {
  return text.starts_with("${") && text.find('}') == text.size() - 1;
}

// Signed URLs have parameters such as sig, X-Amz-Signature and sharedkey.
bool is_secret_parameter(std::string_view name) {
  return protocol::names_a_credential(name) || contains(lower(name), "sig") || contains(lower(name), "key");
}

// `url` starts after the scheme, at `offset` in the whole text.
void find_url_secrets(std::string_view url, size_t offset, std::vector<UrlSecret>& secrets) {
  const size_t at = url.substr(0, url.find('/')).rfind('@');
  if (at != std::string_view::npos) {
    const size_t colon = url.substr(0, at).find(':');
    const bool has_password = colon != std::string_view::npos && colon + 1 < at;
    const auto value = has_password ? url.substr(colon + 1, at - colon - 1) : url.substr(0, std::min(at, colon));
    if (!only_names_a_variable(value)) secrets.push_back({offset, offset + at + 1, value});
  }
  size_t start = url.find('?', at == std::string_view::npos ? 0 : at);
  while (start < url.size() && url[start] != '#') {
    const size_t end = std::min(url.find_first_of("&#", start + 1), url.size());
    const size_t equals = url.find('=', start);
    if (equals < end && is_secret_parameter(url.substr(start, equals - start))) {
      const auto value = url.substr(equals + 1, end - equals - 1);
      if (!only_names_a_variable(value)) secrets.push_back({offset + equals + 1, offset + end, value});
    }
    start = end;
  }
}

std::vector<UrlSecret> url_secrets(std::string_view text) {
  std::vector<UrlSecret> secrets;
  for (size_t mark = text.find("://"); mark != std::string_view::npos;) {
    const size_t start = mark + 3;
    const size_t next = text.find("://", start);
    const std::string scheme = lower(text.substr(mark - std::min<size_t>(mark, 5), std::min<size_t>(mark, 5)));
    if (scheme.ends_with("http") || scheme == "https") {
      const size_t end = std::min(next, text.find_first_of(" \t\r\n\"`", start));
      find_url_secrets(text.substr(start, end - start), start, secrets);
    }
    mark = next;
  }
  return secrets;
}

}  // namespace

std::string without_credentials(std::string_view text) {
  std::string clean;
  size_t done = 0;
  for (const UrlSecret& secret : url_secrets(text)) {
    clean += text.substr(done, secret.begin - done);
    done = secret.end;
  }
  return clean += text.substr(done);
}

std::vector<std::string> credentials_in(std::string_view text) {
  std::vector<std::string> values;
  for (const UrlSecret& secret : url_secrets(text)) {
    if (!secret.value.empty()) values.emplace_back(secret.value);
  }
  return values;
}

}  // namespace shakedown
