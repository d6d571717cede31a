// Prepares each stack once for a run, however many jobs use it.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>

#include "engine/services.h"
#include "model/stack/prepared.h"

namespace shakedown::engine {

class StackQueue {
 public:
  struct Entry {
    JobSpec first_job;
    std::vector<size_t> waiting;  // the caller's own numbers
    std::optional<PreparedStack> result;
    int tries = 0;
  };
  using Prepared = std::function<void(const Entry&)>;

  // With `update`, stacks are resolved afresh, whatever locks they have.
  StackQueue(Services& services, RunListener& listener, bool update, Prepared prepared);

  // If the entry has no result yet, `waiter` is among its waiting when `prepared` is called.
  const Entry& request(const JobSpec& job, size_t waiter);
  // Builds in progress fail soon, and no other starts.
  void cancel();
  bool is_idle() const { return building_ == 0; }

 private:
  void start_more();
  void on_result(Entry& entry, PreparedStack result);

  Services& services_;
  RunListener& listener_;
  Prepared prepared_;
  std::map<std::string, Entry> entries_;
  std::deque<Entry*> queue_;
  int building_ = 0;
  std::atomic<bool> cancelled_ = false;
  stack::PrepareOptions options_;
};

}  // namespace shakedown::engine
