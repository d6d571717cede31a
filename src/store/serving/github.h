// What `serve` remembers of GitHub and chat, and the tasks that must outlive a restart.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "store/store.h"

namespace shakedown::store {

class GithubState {
 public:
  explicit GithubState(Store& store) : database_(database_of(store)) {}

  // Null if nothing is there.
  Json load(const std::string& key);
  void save(const std::string& key, const Json& value);
  // Of the values under "pull NUMBER": the numbers of those that are open, or of those whose round has this status.
  std::vector<int64_t> open_pulls();
  std::vector<int64_t> open_pulls_at(const std::string& commit, const std::string& context);
  // False if it has come before.
  bool note_delivery(const std::string& id, Time now);

 private:
  Database& database_;
};

struct Task {
  enum class Kind { survey, look, status, comment, issue, chat };
  int64_t id = 0;
  Kind kind = Kind::survey;
  std::string key;
  std::string payload;  // JSON
  Time created;
  Time due;
  int tries = 0;
};
constexpr auto words_of(Task::Kind) { return enum_words("survey", "look", "status", "comment", "issue", "chat"); }

class TaskQueue {
 public:
  explicit TaskQueue(Store& store) : database_(database_of(store)), state_(store) {}

  // Replaces the task of the same kind and subject.
  void add(Task::Kind kind, const std::string& subject, const Json& payload, Duration delay = {});
  bool has(Task::Kind kind, const std::string& subject);
  // The one that is due first, which may be in the future. Chat messages keep their order.
  std::optional<Task> next_task(bool for_github, bool for_chat);
  void remove(const Task& task);
  void postpone(const Task& task, Time until);
  // Holds back every task for GitHub, also those that come later, and across a restart.
  void keep_quiet(Time until);
  void make_all_due(Time now);

 private:
  Database& database_;
  GithubState state_;
};

}  // namespace shakedown::store
