#include "runner/host/disruptor.h"

#include <algorithm>
#include <csignal>
#include <map>
#include <string>

#include "protocol/posix.h"
#include "protocol/processes.h"

namespace shakedown::runner {
namespace {

// A launcher's command, like a script's, holds that of what it starts. So a match counts only if none below it does.
std::vector<pid_t> lowest_with_text(const std::vector<pid_t>& pids, std::string_view text) {
  // Each is read once. A fork that ended between two reads would differ from its parent, and have it spared.
  std::map<pid_t, std::string> matches;
  for (const pid_t pid : pids) {
    if (std::string command = arguments_of(pid); command.find(text) != std::string::npos)
      matches.emplace(pid, std::move(command));
  }
  std::set<pid_t> spared;
  for (const auto& [pid, command] : matches) {
    // The shell of bash_command(), whose command is the whole script, and its subshells.
    if (command.find(" -eo pipefail -c ") != std::string::npos) spared.insert(pid);
    for (pid_t above = parent_of(pid); above > 1; above = parent_of(above)) {
      // One with the same command has only forked, as for a data loader.
      if (matches.contains(above) && matches.at(above) != command) spared.insert(above);
    }
  }
  std::vector<pid_t> lowest = pids;
  std::erase_if(lowest, [&](pid_t pid) { return !matches.contains(pid) || spared.contains(pid); });
  return lowest;
}

}  // namespace

Disruptor::Disruptor(int host, Log& log, Supervisor& supervisor, Background& background, HostResult& result,
                     std::function<void()> look_around)
    : host_(host),
      log_(log),
      supervisor_(supervisor),
      background_(background),
      result_(result),
      look_around_(std::move(look_around)) {}

void Disruptor::take(std::string_view request) {
  const auto order = read_order(request);
  if (order && order->host == host_ && taken_.emplace(order->number, order->kind).second) waiting_.push_back(*order);
}

void Disruptor::act() {
  // A host that has failed by itself must not pass for one that was interrupted.
  while (!waiting_.empty() && !released_ && result_.ended_well()) {
    const Order order = waiting_.front();
    waiting_.erase(waiting_.begin());
    carry_out(order);
  }
}

bool Disruptor::starts_again() {
  constexpr int64_t kLookEveryMs = 50;
  while (held_ && !released_) {
    if (!supervisor_.pause_for(kLookEveryMs) || !log_.error().empty()) return false;
    look_around_();
    act();
  }
  held_ = false;
  restarts_ += released_ ? 1 : 0;
  return std::exchange(released_, false) && result_.ended_well();
}

void Disruptor::carry_out(const Order& order) {
  using Kind = Order::Kind;
  if (order.kind == Kind::pick) return pick(order);
  if (order.kind == Kind::again) {
    released_ = true;
    return mark(Mark::Kind::restarted, order);
  }
  held_ = order.kind != Kind::end;
  supervisor_.excuse_script();
  if (order.kind == Kind::hold) {
    background_.excuse(workload());
    return mark(Mark::Kind::holding, order);
  }
  if (order.kind != Kind::halt) mark(Mark::Kind::signalled, order, order.signal);
  signal_and_await(order, [this] { return workload(); });
  if (order.kind == Kind::end && result_.stopped_by == StoppedBy::nobody) result_.stopped_by = StoppedBy::signal;
}

// What `setup` left running stays, since `setup` is not run again.
std::vector<pid_t> Disruptor::workload() const {
  return living_descendants([this](pid_t pid) { return !background_.is_of_setup(pid); });
}

void Disruptor::pick(const Order& order) {
  std::vector<pid_t> picked = lowest_with_text(workload(), order.process);
  if (picked.empty()) return mark(Mark::Kind::missed, order, order.process);
  mark(Mark::Kind::signalled, order, order.signal);
  signal_and_await(order, [&picked] {
    std::erase_if(picked, [](pid_t pid) { return !is_alive(pid); });
    return picked;
  });
}

void Disruptor::signal_and_await(const Order& order, const std::function<std::vector<pid_t>()>& find) {
  constexpr int64_t kDyingMs = 10'000;  // a process stuck in a driver cannot die
  const auto send = [&](int signal) {
    const std::vector<pid_t> pids = find();
    background_.excuse(pids);
    for (const pid_t pid : pids) kill(pid, signal);
    return pids.empty();
  };
  const auto none_left = [&] {
    look_around_();
    return find().empty();
  };
  const int signal = signal_number(order.signal);
  send(signal);
  if (signal != SIGKILL) supervisor_.pause_until(none_left, order.grace_ms);
  if (!supervisor_.pause_until([&] { return send(SIGKILL); }, kDyingMs) || !supervisor_.pause_for(0)) return;
  if (find().empty()) return mark(Mark::Kind::stopped, order);
  result_.error = "a process of the job could not be killed";
  held_ = false;
}

void Disruptor::mark(Mark::Kind kind, const Order& order, std::string_view detail) {
  supervisor_.drain();
  log_.write_line(mark_line({kind, order.number, wall_clock_ms()}, detail));
}

}  // namespace shakedown::runner
