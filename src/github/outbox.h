// What is still to be looked at or sent. A newer task replaces the one about the same thing.
#pragma once

#include <string>

#include "github/api/posting.h"
#include "store/serving/github.h"

namespace shakedown::github {

using store::Task;

class Outbox : public store::TaskQueue {
 public:
  using TaskQueue::TaskQueue;

  // These two leave alone one that is waiting out a failure.
  void ensure_survey();
  void ensure_look(int64_t pull);
  void queue_look(int64_t pull, Duration delay = {});
  void queue(const Status& status);
  void queue(const Comment& comment);
  void queue(const Issue& issue);
  void queue_chat(const std::string& text);
};

}  // namespace shakedown::github
