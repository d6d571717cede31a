// GitHub's REST API for one repository: logging in, redirects, pages, conditional requests and staying within limits.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <string>

#include "base/json_fwd.h"
#include "github/api/replies.h"
#include "github/options.h"

namespace shakedown::github {

// For one thread at a time. Every call blocks, tries once, and throws a CallFailure. Paths are below the repository's.
class Client {
 public:
  Client(Credentials credentials, std::string repository, const std::atomic<bool>* cancelled = nullptr);

  Json get(const std::string& path);
  // Null for a 404; an empty object for a reply with no body.
  Json find(const std::string& path);
  // Every item of every page.
  void for_each(const std::string& path, const std::function<void(const Json&)>& visit);
  Json send(const std::string& method, const std::string& path, const Json& body);

  // Whom GitHub shows as the author of what this client writes.
  const std::string& login();
  // GitHub's clock at its last reply.
  Time their_time() const { return their_time_; }
  const std::string& repository() const { return repository_; }

 private:
  std::string address_of(const std::string& path) const;
  HttpReply exchange(HttpCall call, const std::string& token);
  HttpReply call_logged_in(const HttpCall& call);
  HttpReply get_page(const std::string& url);
  Json call_as_app(const std::string& method, const std::string& path, const std::string& body);
  const std::string& token();
  void keep_to_limits(bool writes);

  Credentials credentials_;
  std::string repository_;
  const std::atomic<bool>* cancelled_;
  std::string login_;
  std::string installation_token_;
  Time token_good_until_;
  Time their_time_;
  Time quiet_until_;
  std::deque<Time> writes_;
  std::map<std::string, HttpReply> remembered_;  // by address, for conditional requests
  size_t remembered_bytes_ = 0;
};

// The text at a JSON pointer such as "/user/login"; empty where that is missing or null, as for a deleted account.
std::string text_at(const Json& json, const std::string& pointer);
int64_t number_at(const Json& json, const std::string& pointer);

}  // namespace shakedown::github
