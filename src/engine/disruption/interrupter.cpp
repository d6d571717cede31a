#include "engine/disruption/interrupter.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "judge/roles.h"
#include "model/interrupt_hosts.h"
#include "model/roles.h"

namespace shakedown::engine {
namespace {

bool comes_after(const JobSpec& job, size_t role, size_t other) {
  std::vector<size_t> earlier = {role};
  for (size_t next = 0; next < earlier.size(); ++next) {
    for (const std::string& name : job.roles[earlier[next]].needs) {
      const size_t needed = role_named(job, name);
      if (std::ranges::count(earlier, needed) == 0) earlier.push_back(needed);
    }
  }
  return std::ranges::count(earlier, other) > 0;
}

// Those of its own role. A service that logs none goes by those of a role that works beside it. No other role does,
// since it may only be slow to start, and would be hit before its first step.
evidence::StepProgress steps_of_host(const JobSpec& job, const std::vector<evidence::StepProgress>& of_roles,
                                     int host) {
  const size_t own = role_of_host(job, host);
  if (job.roles.empty() || !job.roles[own].service || of_roles[own].step_lines > 0) return of_roles[own];
  for (const size_t role : judge::roles_by_weight(job)) {
    if (of_roles[role].step_lines > 0 && !comes_after(job, own, role)) return of_roles[role];
  }
  return of_roles[own];
}

}  // namespace

using protocol::Mark;
using protocol::Order;

Interrupter::Interrupter(Loop& loop, backend::Backend& backend, const backend::Launch& launch, Interruptions& records,
                         Callback changed)
    : loop_(loop),
      backend_(backend),
      launch_(launch),
      records_(records),
      changed_(std::move(changed)),
      under_way_(latest() != nullptr) {}

// Of this attempt's.
Interruption* Interrupter::latest() const {
  return !records_.empty() && records_.back().attempt == launch_.attempt ? &records_.back() : nullptr;
}

int Interrupter::next_number() const {
  return static_cast<int>(std::ranges::count(records_, true, &Interruption::landed)) + 1;
}

bool Interrupter::has_work() const {
  if (under_way_) return true;
  const bool attempt_is_spent = latest() != nullptr && launch_.job.work.recovery == Recovery::new_attempt;
  return !attempt_is_spent && next_number() <= std::ssize(launch_.job.work.interrupts);
}

bool Interrupter::awaits_a_step_of(int host) const {
  return !steps_at_order_.empty() && steps_of_host(launch_.job, steps_at_order_, host).step_lines ==
                                         steps_of_host(launch_.job, steps_, host).step_lines;
}

bool Interrupter::advance(const std::vector<evidence::StepProgress>& steps_of_roles, const Signs& signs, Time started) {
  steps_ = steps_of_roles;
  if (!has_work()) return true;
  const bool is_new = !under_way_;
  if (is_new && !is_due(next_number(), signs, started)) return true;
  if (is_new) record(next_number(), signs);
  Interruption& each = *latest();
  const bool by_signal = launch_.job.work.interrupts[each.number - 1].way == Disruption::signal;
  under_way_ = !each.note.empty() || !(by_signal ? signal(each, signs) : evict(each, is_new));
  return each.note.empty();
}

bool Interrupter::is_due(int number, const Signs& signs, Time started) {
  const Interrupt& wanted = launch_.job.work.interrupts[number - 1];
  const Interruption* before = latest();
  const int hit = hit_host(launch_.job, wanted);
  // Until the job has taken a step again, the count is that from before the last interruption.
  if (wanted.at_step && (steps_of_host(launch_.job, steps_, hit).steps < wanted.at_step || awaits_a_step_of(hit)))
    return false;
  bool is_logged = wanted.at_log.empty();
  for (int host = 0; host < std::ssize(signs) && !is_logged; ++host) {
    const auto line = signs[host].awaited.find(number);
    is_logged = line != signs[host].awaited.end() &&
                (before == nullptr || line->second > last_line_before(*before, signs, host));
  }
  if (!is_logged) return false;
  const bool by_time_alone = !wanted.at_step && wanted.at_log.empty();
  if (!conditions_held_) conditions_held_ = !by_time_alone ? loop_.now() : before != nullptr ? before->at : started;
  return loop_.now() >= *conditions_held_ + wanted.after.value_or(Duration());
}

// Record, then act.
void Interrupter::record(int number, const Signs& signs) {
  const Interrupt& wanted = launch_.job.work.interrupts[number - 1];
  const int host = hit_host(launch_.job, wanted);
  Interruption& each = records_.emplace_back(Interruption{.number = number,
                                                          .attempt = launch_.attempt,
                                                          .host = host,
                                                          .how = wanted.how(),
                                                          .at = loop_.now(),
                                                          .step = steps_of_host(launch_.job, steps_, host).steps});
  if (launch_.job.work.recovery == Recovery::in_place) {
    each.lines.resize(signs.size());
    std::ranges::transform(signs, each.lines.begin(), &HostSigns::lines);
  }
  conditions_held_.reset();
  changed_();
}

bool Interrupter::signal(Interruption& each, const Signs& signs) {
  const std::string& process = launch_.job.work.interrupts[each.number - 1].process;
  const Order::Kind kind = launch_.job.work.recovery == Recovery::new_attempt ? Order::Kind::end
                           : process.empty()                                  ? Order::Kind::strike
                                                                              : Order::Kind::pick;
  const HostSigns& hit = signs[each.host];
  const std::vector<int> peers =
      kind == Order::Kind::strike ? peers_of_host(launch_.job, each.host) : std::vector<int>();
  if (hit.line_of(each.number, Mark::Kind::signalled)) {
    if (!each.landed) settle(each, "");
    if (kind == Order::Kind::end) return true;
    return hit.line_of(each.number, Mark::Kind::stopped) && (kind == Order::Kind::pick || restart(each, signs, peers));
  }
  if (hit.line_of(each.number, Mark::Kind::missed)) {
    settle(each, fmt::format("no process of host {} has \"{}\" in its command", each.host, process));
  } else if (hit.ended_well) {
    settle(each, fmt::format("host {} ended before it could be interrupted", each.host));
  } else {
    // The peers hold first, or one that dies with the host would end the attempt.
    bool all_hold = true;
    for (const int peer : peers) {
      if (signs[peer].ended_well || signs[peer].line_of(each.number, Mark::Kind::holding)) continue;
      all_hold = false;
      give(Order::Kind::hold, each, peer);
    }
    if (all_hold) give(kind, each, each.host);
  }
  return false;
}

// None starts before all have stopped, or it would meet what is left of the last start.
bool Interrupter::restart(const Interruption& each, const Signs& signs, const std::vector<int>& peers) {
  std::vector<int> hosts = peers;
  std::erase_if(hosts, [&](int peer) { return !signs[peer].line_of(each.number, Mark::Kind::holding); });
  hosts.push_back(each.host);
  const auto all_show = [&](Mark::Kind answer, Order::Kind order) {
    bool all = true;
    for (const int host : hosts) {
      if (signs[host].line_of(each.number, answer)) continue;
      all = false;
      give(order, each, host);
    }
    return all;
  };
  return all_show(Mark::Kind::stopped, Order::Kind::halt) && all_show(Mark::Kind::restarted, Order::Kind::again);
}

bool Interrupter::evict(const Interruption& each, bool is_new) {
  if (each.landed || std::exchange(evicting_, each.number) == each.number) return each.landed;
  // A host whose pod is replaced could be evicted twice. Any other keeps its pod, and asking again does no harm.
  if (!is_new && launch_.job.work.recovery == Recovery::in_place) {
    settle(*latest(), "Shakedown was cut off as it asked for the eviction, so whether that took place is not known");
    return false;
  }
  steps_at_order_ = steps_;
  const bool drain = launch_.job.work.interrupts[each.number - 1].way == Disruption::drain;
  backend_.evict(launch_, each.host, drain, [this](const std::string& refusal) {
    // The attempt may have been judged by now.
    if (!latest()->landed && latest()->note.empty()) settle(*latest(), refusal);
  });
  return false;
}

void Interrupter::give(Order::Kind kind, const Interruption& each, int host) {
  using namespace std::chrono_literals;
  constexpr Duration kUsualGrace = 20s;
  if (!given_.emplace(each.number, kind, host).second) return;
  const Interrupt& wanted = launch_.job.work.interrupts[each.number - 1];
  // After SIGTERM the peers get it too, and time to finish their part of a save.
  const bool kills = kind == Order::Kind::halt && wanted.signal != "SIGTERM";
  steps_at_order_ = steps_;
  backend_.instruct(launch_, host,
                    protocol::order_line({.kind = kind,
                                          .number = each.number,
                                          .host = host,
                                          .signal = kills ? "SIGKILL" : wanted.signal,
                                          .grace_ms = wanted.grace.value_or(kUsualGrace).count(),
                                          .process = wanted.process}));
}

void Interrupter::settle(Interruption& each, std::string why_not) {
  each.landed = why_not.empty();
  each.note = std::move(why_not);
  changed_();
}

}  // namespace shakedown::engine
