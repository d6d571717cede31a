#include "github/api/posting.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/json.h"
#include "base/url.h"
#include "github/api/client.h"

namespace shakedown::github {
namespace {

constexpr size_t kMostDescription = 140;
constexpr size_t kMostTitle = 200;
constexpr size_t kMostAssignees = 10;

std::string mark_of(std::string_view kind, std::string_view name) {
  return fmt::format("{}{}:{} -->", kMarkStart, kind, name);
}

// Anyone can copy the mark, so the author counts too.
Json find_ours(Client& client, const std::string& list, const std::string& mark) {
  const std::string login = client.login();
  Json found;
  client.for_each(list, [&](const Json& item) {
    if (found.is_null() && text_at(item, "/user/login") == login && text_at(item, "/body").starts_with(mark))
      found = item;
  });
  return found;
}

// GitHub refuses a whole issue for one login that it cannot assign.
std::vector<std::string> new_assignees(Client& client, const Issue& issue, const PostedIssue& posted) {
  std::vector<std::string> logins;
  for (const std::string& login : issue.assignees) {
    if (posted.assigned.size() + logins.size() >= kMostAssignees || !issue.closed_as.empty()) break;
    if (std::ranges::count(posted.assigned, login) == 0 && !client.find("/assignees/" + url_encoded(login)).is_null())
      logins.push_back(login);
  }
  return logins;
}

// False if it was deleted.
bool update_issue(Client& client, int64_t number, const Issue& issue, Json fields) {
  fields["state"] = issue.closed_as.empty() ? "open" : "closed";
  if (!issue.closed_as.empty()) fields["state_reason"] = issue.closed_as;
  try {
    client.send("PATCH", fmt::format("/issues/{}", number), fields);
  } catch (const CallFailure& failure) {
    if (failure.status != 404 && failure.status != 410) throw;
    return false;
  }
  return true;
}

}  // namespace

void post_status(Client& client, const Status& status) {
  Json fields = {{"state", status.state},
                 {"context", status.context},
                 {"description", printable_line(status.description, kMostDescription)}};
  if (!status.url.empty()) fields["target_url"] = status.url;
  client.send("POST", "/statuses/" + status.commit, fields);
}

void post_comment(Client& client, const Comment& comment) {
  const std::string mark = mark_of("comment", comment.name);
  const std::string body = mark + "\n" + comment.body;
  const std::string list = fmt::format("/issues/{}/comments", comment.pull);
  const Json ours = find_ours(client, list, mark);
  if (ours.is_null()) {
    client.send("POST", list, {{"body", body}});
  } else if (text_at(ours, "/body") != body) {
    client.send("PATCH", fmt::format("/issues/comments/{}", number_at(ours, "/id")), {{"body", body}});
  }
}

PostedIssue post_issue(Client& client, const Issue& issue, PostedIssue posted) {
  const std::string mark = mark_of("issue", issue.key);
  Json fields = {{"title", printable_line(issue.title, kMostTitle)}, {"body", mark + "\n" + issue.body}};
  if (posted.number == 0)
    posted.number = number_at(find_ours(client, "/issues?creator=" + url_encoded(client.login()), mark), "/number");
  if (posted.number != 0 && !update_issue(client, posted.number, issue, fields)) posted = {};
  if (!issue.closed_as.empty()) return {.number = posted.number};
  const std::vector<std::string> logins = new_assignees(client, issue, posted);
  if (posted.number == 0) {
    fields["assignees"] = logins;
    fields["labels"] = issue.labels;
    posted.number = number_at(client.send("POST", "/issues", fields), "/number");
  } else if (!logins.empty()) {
    client.send("POST", fmt::format("/issues/{}/assignees", posted.number), {{"assignees", logins}});
  }
  posted.assigned.insert(posted.assigned.end(), logins.begin(), logins.end());
  return posted;
}

SHAKEDOWN_JSON(Status, commit, context, state, description, url)
SHAKEDOWN_JSON(Comment, pull, name, body)
SHAKEDOWN_JSON(Issue, key, title, body, closed_as, assignees, labels)
SHAKEDOWN_JSON(PostedIssue, number, assigned)

}  // namespace shakedown::github
