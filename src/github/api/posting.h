// What is written to GitHub. Each of these can be repeated, after a lost reply or a kill, without making a second one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.h"

namespace shakedown::github {

class Client;

// GitHub takes 65,536 characters in a comment or an issue.
inline constexpr size_t kMostBodyBytes = 60'000;
// Every text of ours starts with this, out of sight.
inline constexpr std::string_view kMarkStart = "<!-- shakedown:";

struct Status {
  std::string commit;
  std::string context;
  std::string state;  // pending, success, failure or error
  std::string description;
  std::string url;
};

struct Comment {
  int64_t pull = 0;
  std::string name;  // tells it from the comments of other servers and workflows
  std::string body;
};

struct Issue {
  std::string key;
  std::string title;
  std::string body;
  std::string closed_as;  // "completed" or "not_planned"; empty while it is open
  std::vector<std::string> assignees;
  std::vector<std::string> labels;
};

// What is known of an issue that was posted.
struct PostedIssue {
  int64_t number = 0;
  std::vector<std::string> assigned;  // not assigned again, so that people can hand it on
};

void post_status(Client& client, const Status& status);
void post_comment(Client& client, const Comment& comment);
PostedIssue post_issue(Client& client, const Issue& issue, PostedIssue posted);

void to_json(Json&, const Status& value);
void from_json(const Json&, Status& value);
void to_json(Json&, const Comment& value);
void from_json(const Json&, Comment& value);
void to_json(Json&, const Issue& value);
void from_json(const Json&, Issue& value);
void to_json(Json&, const PostedIssue& value);
void from_json(const Json&, PostedIssue& value);

}  // namespace shakedown::github
