#include "service/http/router.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/url.h"

namespace shakedown::service::http {
namespace {

// Segments are decoded after the split, so that %2F stays inside a name.
std::optional<Fields> match_pattern(std::string_view pattern, std::string_view path) {
  const auto wanted = split(pattern, '/');
  const auto given = split(path, '/');
  Fields parts;
  for (size_t index = 0; index < wanted.size(); ++index) {
    if (index == given.size()) return std::nullopt;
    const std::string_view word = wanted[index];
    if (!word.starts_with('{')) {
      if (word != given[index]) return std::nullopt;
      continue;
    }
    const bool is_rest = word.ends_with("...}");
    auto value = strictly_url_decoded(is_rest ? path.substr(given[index].data() - path.data()) : given[index]);
    if (!value || value->empty()) return std::nullopt;
    parts.emplace(word.substr(1, word.size() - (is_rest ? 5 : 2)), std::move(*value));
    if (is_rest) return parts;
  }
  return wanted.size() == given.size() ? std::optional(parts) : std::nullopt;
}

}  // namespace

void Router::read(std::string pattern, Reader reader) {
  add({"GET", std::move(pattern), Access::read, std::move(reader)});
}

void Router::asset(std::string pattern, Reader reader) {
  add({"GET", std::move(pattern), Access::anyone, std::move(reader)});
}

void Router::change(std::string pattern, Handler handler) {
  add({"POST", std::move(pattern), Access::change, nullptr, std::move(handler)});
}

void Router::hook(std::string pattern, Handler handler) {
  add({"POST", std::move(pattern), Access::signed_, nullptr, std::move(handler)});
}

const Route& Router::find(Request& request) const {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  const Route* other_method = nullptr;
  for (const Route& route : routes_) {
    auto parts = match_pattern(route.pattern, request.path);
    if (!parts) continue;
    other_method = &route;
    if (route.method != method) continue;
    request.parts = std::move(*parts);
    return route;
  }
  if (other_method != nullptr) throw Refusal(405, fmt::format("{} takes {}", request.path, other_method->method));
  throw Refusal(404, fmt::format("there is nothing at {}", request.path));
}

}  // namespace shakedown::service::http
