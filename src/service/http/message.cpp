#include "service/http/message.h"

#include <sys/stat.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/url.h"

namespace shakedown::service::http {
namespace {

std::string_view field_or_empty(const Fields& fields, std::string_view name) {
  const auto found = fields.find(name);
  return found == fields.end() ? std::string_view() : found->second;
}

std::optional<uint64_t> digits_in(std::string_view text) {
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

// From the first byte to one past the last. Nothing for several ranges or a malformed one, which a server may ignore.
std::optional<std::pair<uint64_t, uint64_t>> wanted_range(std::string_view header, uint64_t size) {
  constexpr std::string_view kUnit = "bytes=";
  const size_t dash = header.find('-');
  if (!header.starts_with(kUnit) || dash == std::string_view::npos) return std::nullopt;
  const std::string_view from = header.substr(kUnit.size(), dash - kUnit.size());
  const std::string_view to = header.substr(dash + 1);
  const auto first = digits_in(from);
  const auto last = digits_in(to);
  if (from.empty() && last) return std::pair(size - std::min(size, *last), size);
  if (first && to.empty()) return std::pair(*first, size);
  if (first && last && *first <= *last) return std::pair(*first, *last < size ? *last + 1 : size);
  return std::nullopt;
}

}  // namespace

std::string_view Request::part(std::string_view name) const { return field_or_empty(parts, name); }
std::string_view Request::parameter(std::string_view name) const { return field_or_empty(query, name); }
std::string_view Request::header(std::string_view name) const { return field_or_empty(headers, name); }

int64_t Request::id(std::string_view name) const {
  const auto number = digits_in(part(name));
  if (!number || *number == 0 || *number > INT64_MAX)
    throw Refusal(404, fmt::format("\"{}\" is not an id", part(name)));
  return static_cast<int64_t>(*number);
}

Json Request::json() const {
  if (trim(body).empty()) return Json::object();
  // Copying and printing a value recurse.
  const auto limit_depth = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > 64) throw Refusal(400, "the body is nested too deeply");
    return true;
  };
  Json value = Json::parse(body, limit_depth, false);
  if (!value.is_object()) throw Refusal(400, "the body must be a JSON object");
  return value;
}

Response json_response(const Json& json, int status) { return {status, "application/json", dump_json(json) + '\n'}; }

Response error_response(int status, std::string_view message) { return json_response({{"error", message}}, status); }

Response file_response(const Request& request, Fd file, std::string type) {
  struct stat facts{};
  if (fstat(file.get(), &facts) != 0 || !S_ISREG(facts.st_mode)) return error_response(404, "that is not a file");
  const auto size = static_cast<uint64_t>(facts.st_size);
  Response response{.type = std::move(type),
                    .headers = {{"accept-ranges", "bytes"}},
                    .file = FileRange{std::make_shared<const Fd>(std::move(file)), 0, size}};
  const auto range = wanted_range(request.header("range"), size);
  if (!range) return response;
  const auto [first, end] = *range;
  if (first >= end) {
    response = error_response(416, fmt::format("the file has {} bytes", size));
    response.headers["content-range"] = fmt::format("bytes */{}", size);
    return response;
  }
  response.status = 206;
  response.headers["content-range"] = fmt::format("bytes {}-{}/{}", first, end - 1, size);
  response.file->offset = first;
  response.file->length = end - first;
  return response;
}

Response response_to_exception() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return error_response(refusal.status(), refusal.what());
  } catch (const InputError& error) {
    return error_response(400, error.what());
  } catch (const std::exception& error) {
    return error_response(500, error.what());
  }
}

bool set_target(Request& request, std::string_view target) {
  const size_t mark = target.find('?');
  request.path = target.substr(0, mark);
  if (!request.path.starts_with('/') || !strictly_url_decoded(request.path)) return false;
  if (mark == std::string_view::npos) return true;
  const std::string query = replace_all(target.substr(mark + 1), "+", " ");
  for (const std::string_view pair : split(query, '&')) {
    const size_t equals = pair.find('=');
    const auto name = strictly_url_decoded(pair.substr(0, equals));
    const auto value = strictly_url_decoded(equals == std::string_view::npos ? "" : pair.substr(equals + 1));
    if (!name || !value) return false;
    if (!name->empty()) request.query[*name] = *value;
  }
  return true;
}

}  // namespace shakedown::service::http
