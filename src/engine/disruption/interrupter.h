// Interrupts a running attempt as its test asks. What to do next follows from the stored records and the logs alone, so
// a process that takes the attempt over goes on where the last one stopped.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "engine/disruption/watch.h"
#include "evidence/metrics/collector.h"

namespace shakedown::engine {

class Interrupter {
 public:
  // `records` are the job's. `changed` must store them before it returns.
  Interrupter(Loop& loop, backend::Backend& backend, const backend::Launch& launch, Interruptions& records,
              Callback changed);

  // Whether anything is left to do, for which the logs must be looked at often.
  bool has_work() const;
  // Whether the job has been started again, and has yet to take a step.
  bool awaits_a_step() const { return latest() != nullptr && awaits_a_step_of(latest()->host); }
  // After each look at the logs. Returns false if an interruption cannot land, so that the attempt is of no more use.
  bool advance(const std::vector<evidence::StepProgress>& steps_of_roles, const Signs& signs, Time started);

 private:
  Interruption* latest() const;
  int next_number() const;
  bool awaits_a_step_of(int host) const;
  bool is_due(int number, const Signs& signs, Time started);
  void record(int number, const Signs& signs);
  // Each returns whether it is over.
  bool signal(Interruption& each, const Signs& signs);
  bool restart(const Interruption& each, const Signs& signs, const std::vector<int>& peers);
  bool evict(const Interruption& each, bool is_new);
  void give(protocol::Order::Kind kind, const Interruption& each, int host);
  void settle(Interruption& each, std::string why_not);

  Loop& loop_;
  backend::Backend& backend_;
  const backend::Launch& launch_;
  Interruptions& records_;
  Callback changed_;
  std::vector<evidence::StepProgress> steps_;           // of each role
  std::vector<evidence::StepProgress> steps_at_order_;  // none before the first order
  std::optional<Time> conditions_held_;
  std::set<std::tuple<int, protocol::Order::Kind, int>> given_;  // by this process
  int evicting_ = 0;                                             // likewise
  bool under_way_;
};

}  // namespace shakedown::engine
