// Carries out the launcher's orders to interrupt this host (protocol/disruption.h).
#pragma once

#include <sys/types.h>

#include <functional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "protocol/disruption.h"
#include "runner/host/supervisor.h"

namespace shakedown::runner {

class Disruptor {
 public:
  // `look_around` reads the file of requests, and gives each line to take().
  Disruptor(int host, Log& log, Supervisor& supervisor, Background& background, HostResult& result,
            std::function<void()> look_around);

  void take(std::string_view request);
  // Only while `run` runs, so an order that comes earlier waits for that. Blocks until what it signals has ended.
  void act();
  // Once the script has ended: waits while the host is held, and says whether `run` is to start again.
  bool starts_again();
  int restarts() const { return restarts_; }

 private:
  void carry_out(const Order& order);
  std::vector<pid_t> workload() const;
  void pick(const Order& order);
  // `find` gives those that are to end, and may give more of them later.
  void signal_and_await(const Order& order, const std::function<std::vector<pid_t>()>& find);
  void mark(Mark::Kind kind, const Order& order, std::string_view detail = "");

  int host_;
  Log& log_;
  Supervisor& supervisor_;
  Background& background_;
  HostResult& result_;
  std::function<void()> look_around_;
  std::set<std::pair<int, Order::Kind>> taken_;
  std::vector<Order> waiting_;
  bool held_ = false;
  bool released_ = false;
  int restarts_ = 0;
};

}  // namespace shakedown::runner
