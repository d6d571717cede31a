#include "github/api/replies.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"

namespace shakedown::github {
namespace {

using std::chrono::minutes;
using std::chrono::seconds;

// Keeps a wild header from stopping everything for good.
constexpr int64_t kLongestWaitSeconds = 24 * 3600;

std::string reason_in(const HttpReply& reply) {
  const Json body = Json::parse(reply.body, nullptr, false);
  if (!body.is_object() || !body.contains("message") || !body["message"].is_string())
    return printable_line(trim(reply.body), 100);
  return printable_line(body["message"].get<std::string>() +
                        (body.contains("errors") ? " " + dump_json(body["errors"]) : ""));
}

}  // namespace

Duration CallFailure::pause(int tries) const {
  if (wait) return std::max<Duration>(*wait, seconds(1));
  const Duration first = kind == Kind::passing ? seconds(1) : seconds(60);
  const Duration longest = kind == Kind::passing ? minutes(5) : minutes(30);
  return std::min<Duration>(first * (1 << std::min(tries, 16)), longest);
}

std::optional<Time> date_of(const HttpReply& reply) {
  std::tm parts{};
  if (strptime(reply.header("date").c_str(), "%a, %d %b %Y %H:%M:%S GMT", &parts) == nullptr) return std::nullopt;
  return Time(seconds(timegm(&parts)));
}

std::optional<Duration> time_to_reset(const HttpReply& reply, Time now) {
  const auto reset = parse_int(reply.header("x-ratelimit-reset"));
  if (reply.header("x-ratelimit-remaining") != "0" || !reset) return std::nullopt;
  const int64_t there = std::chrono::floor<seconds>(date_of(reply).value_or(now)).time_since_epoch().count();
  return seconds(std::clamp(*reset, there, there + kLongestWaitSeconds) - there + 1);
}

CallFailure failure_of(const HttpReply& reply, const std::string& what, Time now) {
  using Kind = CallFailure::Kind;
  const int status = reply.status;
  if (status == 0) return {fmt::format("{}: {}", what, reply.error), status, Kind::passing};
  const std::string reason = reason_in(reply);
  const std::string message = fmt::format("{}: {} {}", what, status, reason);
  std::optional<Duration> wait;
  if (const auto asked = parse_int(reply.header("retry-after")))
    wait = seconds(std::clamp<int64_t>(*asked, 0, kLongestWaitSeconds));
  if (status >= 500 || status == 408) return {message, status, Kind::passing, wait};
  if (status == 403 || status == 429) {
    if (!wait) wait = time_to_reset(reply, now);
    if (wait || status == 429 || contains(lower(reason), "rate limit")) return {message, status, Kind::limited, wait};
  }
  // GitHub answers 404 for what a login may not see.
  return {message, status, status == 401 || status == 403 || status == 404 ? Kind::denied : Kind::invalid};
}

std::string next_page_of(const HttpReply& reply) {
  const std::string links = reply.header("link");
  const size_t relation = links.find("rel=\"next\"");
  if (relation == std::string::npos) return "";
  const size_t start = links.rfind('<', relation);
  return start == std::string::npos ? "" : links.substr(start + 1, links.find('>', start) - start - 1);
}

}  // namespace shakedown::github
