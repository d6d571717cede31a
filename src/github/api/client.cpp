#include "github/api/client.h"

#include <fmt/core.h>

#include "base/json.h"
#include "base/text.h"
#include "base/url.h"
#include "github/api/signing.h"

namespace shakedown::github {
namespace {

constexpr int kMostRedirects = 5;
constexpr int kMostPages = 1000;
constexpr size_t kMostWritesInAMinute = 60;
constexpr size_t kMostRememberedBytes = size_t{8} << 20;

Json body_of(const HttpReply& reply) {
  if (reply.body.empty()) return Json::object();
  Json json = Json::parse(reply.body, nullptr, false);
  if (json.is_discarded()) throw CallFailure("GitHub's reply is not JSON", reply.status, CallFailure::Kind::passing);
  return json;
}

}  // namespace

Client::Client(Credentials credentials, std::string repository, const std::atomic<bool>* cancelled)
    : credentials_(std::move(credentials)), repository_(std::move(repository)), cancelled_(cancelled) {}

std::string Client::address_of(const std::string& path) const {
  return fmt::format("{}/repos/{}{}", credentials_.api, repository_, path);
}

void Client::keep_to_limits(bool writes) {
  constexpr std::chrono::minutes kMinute(1);
  const Time now = current_time();
  if (now < quiet_until_)
    throw CallFailure("the rate limit is used up", 0, CallFailure::Kind::limited, quiet_until_ - now);
  if (!writes) return;
  while (!writes_.empty() && writes_.front() + kMinute <= now) writes_.pop_front();
  if (writes_.size() >= kMostWritesInAMinute) {
    throw CallFailure("a minute's share of writes is used up", 0, CallFailure::Kind::limited,
                      writes_.front() + kMinute - now);
  }
  writes_.push_back(now);
}

HttpReply Client::exchange(HttpCall call, const std::string& token) {
  const std::string origin = parse_web_address(credentials_.api).value_or(WebAddress()).origin + '/';
  call.cancelled = cancelled_;
  call.headers.insert(call.headers.end(), {"Authorization: Bearer " + token, "Accept: application/vnd.github+json",
                                           "X-GitHub-Api-Version: 2022-11-28", "User-Agent: shakedown"});
  if (!call.body.empty()) call.headers.emplace_back("Content-Type: application/json");
  for (int redirects = 0;; ++redirects) {
    if (!call.url.starts_with(origin))
      throw CallFailure("GitHub pointed at another host, which gets no token", 0, CallFailure::Kind::invalid);
    keep_to_limits(call.method != "GET");
    HttpReply reply = call_http(call);
    const Time now = current_time();
    their_time_ = date_of(reply).value_or(now);
    if (const auto wait = time_to_reset(reply, now)) quiet_until_ = now + *wait;
    if (reply.ok() || reply.status == 304) return reply;
    const std::string location = reply.header("location");
    if (reply.status / 100 != 3 || location.empty() || redirects == kMostRedirects)
      throw failure_of(reply, call.method + " " + call.url.substr(origin.size() - 1), now);
    call.url = location.starts_with('/') ? origin + location.substr(1) : location;
  }
}

Json Client::call_as_app(const std::string& method, const std::string& path, const std::string& body) {
  return body_of(exchange({.method = method, .url = credentials_.api + path, .body = body},
                          app_token(credentials_.app_id, credentials_.app_key, current_time())));
}

const std::string& Client::token() {
  if (credentials_.app_id.empty()) return credentials_.token;
  if (current_time() < token_good_until_) return installation_token_;
  try {
    const int64_t installation = number_at(call_as_app("GET", "/repos/" + repository_ + "/installation", ""), "/id");
    const Json only_this = {{"repositories", {repository_.substr(repository_.find('/') + 1)}}};
    installation_token_ = text_at(
        call_as_app("POST", fmt::format("/app/installations/{}/access_tokens", installation), dump_json(only_this)),
        "/token");
  } catch (const CallFailure& failure) {
    // With no status, so that it is not taken for an answer to the request that needed the token.
    const auto kind = failure.kind == CallFailure::Kind::invalid ? CallFailure::Kind::denied : failure.kind;
    throw CallFailure(fmt::format("the App cannot log in: {}", failure.what()), 0, kind, failure.wait);
  }
  token_good_until_ = current_time() + std::chrono::minutes(50);  // of its 60
  return installation_token_;
}

HttpReply Client::call_logged_in(const HttpCall& call) {
  try {
    return exchange(call, token());
  } catch (const CallFailure& failure) {
    if (failure.status != 401 || credentials_.app_id.empty()) throw;
  }
  token_good_until_ = {};
  return exchange(call, token());
}

// A reply of 304 does not count against the rate limit.
HttpReply Client::get_page(const std::string& url) {
  HttpCall call{.url = url};
  const auto known = remembered_.find(url);
  if (known != remembered_.end()) call.headers.push_back("If-None-Match: " + known->second.header("etag"));
  HttpReply reply = call_logged_in(call);
  if (known != remembered_.end()) {
    if (reply.status == 304) return known->second;
    remembered_bytes_ -= known->second.body.size();
    remembered_.erase(known);
  }
  if (remembered_bytes_ + reply.body.size() > kMostRememberedBytes) {
    remembered_.clear();
    remembered_bytes_ = 0;
  }
  // A full last page stays the same when another page comes after it.
  const Json body = Json::parse(reply.body, nullptr, false);
  const bool may_grow_unseen = body.is_array() && body.size() >= 100 && next_page_of(reply).empty();
  if (!reply.header("etag").empty() && !may_grow_unseen) {
    remembered_[url] = reply;
    remembered_bytes_ += reply.body.size();
  }
  return reply;
}

Json Client::get(const std::string& path) { return body_of(get_page(address_of(path))); }

Json Client::find(const std::string& path) {
  try {
    return get(path);
  } catch (const CallFailure& failure) {
    if (failure.status != 404) throw;
    return nullptr;
  }
}

void Client::for_each(const std::string& path, const std::function<void(const Json&)>& visit) {
  std::string url = address_of(path) + (contains(path, "?") ? "&" : "?") + "per_page=100";
  for (int page = 0; !url.empty(); ++page) {
    const HttpReply reply = get_page(url);
    const Json items = body_of(reply);
    if (!items.is_array() || page == kMostPages)
      throw CallFailure(path + " gave no list, or one with no end", reply.status, CallFailure::Kind::passing);
    for (const Json& item : items) visit(item);
    url = next_page_of(reply);
  }
}

Json Client::send(const std::string& method, const std::string& path, const Json& body) {
  return body_of(call_logged_in({.method = method, .url = address_of(path), .body = dump_json(body)}));
}

const std::string& Client::login() {
  if (!login_.empty()) return login_;
  if (!credentials_.app_id.empty()) return login_ = text_at(call_as_app("GET", "/app", ""), "/slug") + "[bot]";
  try {
    login_ = text_at(body_of(call_logged_in({.url = credentials_.api + "/user"})), "/login");
  } catch (const CallFailure& failure) {
    // A workflow's token belongs to no user.
    if (failure.status != 403 || failure.kind != CallFailure::Kind::denied) throw;
    login_ = "github-actions[bot]";
  }
  return login_;
}

std::string text_at(const Json& json, const std::string& pointer) {
  const Json::json_pointer place(pointer);
  return json.contains(place) && json.at(place).is_string() ? json.at(place).get<std::string>() : "";
}

int64_t number_at(const Json& json, const std::string& pointer) {
  const Json::json_pointer place(pointer);
  return json.contains(place) && json.at(place).is_number_integer() ? json.at(place).get<int64_t>() : 0;
}

}  // namespace shakedown::github
