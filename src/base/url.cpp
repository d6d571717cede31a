#include "base/url.h"

#include <uriparser/Uri.h>

#include <algorithm>

#include "base/text.h"

namespace shakedown {

std::string url_encoded(std::string_view text) {
  std::string encoded(3 * text.size() + 1, '\0');
  encoded.resize(uriEscapeA(std::string(text).c_str(), encoded.data(), URI_FALSE, URI_FALSE) - encoded.data());
  return encoded;
}

std::string url_decoded(std::string_view text) {
  std::string decoded(text);
  decoded.resize(uriUnescapeInPlaceA(decoded.data()) - decoded.data());
  return decoded;
}

std::optional<std::string> strictly_url_decoded(std::string_view text) {
  std::string decoded = url_decoded(text);
  const bool all_escapes = decoded.size() + 2 * std::ranges::count(text, '%') == text.size();
  return all_escapes && decoded.find('\0') == std::string::npos ? std::optional(std::move(decoded)) : std::nullopt;
}

std::optional<WebAddress> parse_web_address(std::string_view url) {
  UriUriA parts{};
  if (!url.starts_with("http://") && !url.starts_with("https://")) return std::nullopt;
  if (uriParseSingleUriExA(&parts, url.data(), url.data() + url.size(), nullptr) != URI_SUCCESS) return std::nullopt;
  WebAddress address{
      .origin = std::string(url.substr(0, url.find_first_of("/?#", url.find("//") + 2))),
      .host = lower({parts.hostText.first, parts.hostText.afterLast}),
      .is_plain = parts.userInfo.first == nullptr && parts.query.first == nullptr && parts.fragment.first == nullptr};
  if (parts.hostData.ip6 != nullptr) address.host = "[" + address.host + "]";
  uriFreeUriMembersA(&parts);
  return address.host.empty() ? std::nullopt : std::optional(std::move(address));
}

}  // namespace shakedown
