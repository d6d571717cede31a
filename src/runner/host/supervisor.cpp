#include "runner/host/supervisor.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <limits>

#include "protocol/posix.h"
#include "protocol/processes.h"
#include "runner/host/child.h"
#include "runner/host/stack_dumps.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {
namespace {

constexpr int64_t kNever = std::numeric_limits<int64_t>::max();
constexpr int64_t kLastWordsMs = 5000;  // for a host's other processes, once one has failed
constexpr int64_t kFlushMs = 300;       // for a `tee` that outlasts the script
constexpr int64_t kTerminateMs = 2000;
constexpr int64_t kDismissalMs = 5000;     // no longer, as a distributed JAX ignores SIGTERM
constexpr int64_t kPreemptionMs = 20'000;  // to save a checkpoint; Kubernetes and Slurm allow 30 s
constexpr int64_t kKillMs = 10'000;        // a process stuck in a driver cannot die
constexpr int64_t kFirstSampleMs = 10;
constexpr int64_t kLongestSampleGapMs = 500;

}  // namespace

Supervisor::Supervisor(Log& log, Masker masker, int64_t timeout_ms, HostResult& result, Background& background)
    : log_(log),
      masker_(std::move(masker)),
      deadline_ms_(timeout_ms > 0 ? steady_clock_ms() + timeout_ms : kNever),
      result_(result),
      background_(background) {
  sigset_t handled;
  sigemptyset(&handled);
  for (const int number :
       {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGXFSZ, kStopSignal, kDumpSignal, kRequestSignal})
    sigaddset(&handled, number);
  sigprocmask(SIG_BLOCK, &handled, nullptr);
  signal(SIGCHLD, SIG_DFL);
  signals_ = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Supervisor::~Supervisor() { close(signals_); }

bool Supervisor::run(const std::vector<Start>& starts, const std::function<void()>& sample) {
  take_signals();
  excused_ = false;
  for (const Start& start : starts) {
    if (result_.stopped_by != StoppedBy::nobody) return false;
    const Child child = start_child(start.arguments, start.variables, running_.empty() ? 0 : running_[0]);
    if (child.pid < 0) {
      log_.write("shakedown: " + errno_message("start " + start.arguments[0]) + "\n");
      result_.status = 127;
      return false;
    }
    running_.push_back(child.pid);
    streams_.emplace_back(child.output, masker_, start.prefix);
  }
  const int64_t began = steady_clock_ms();
  int64_t next_sample = began + kFirstSampleMs;
  int64_t give_up = kNever;
  while (!running_.empty() && result_.stopped_by == StoppedBy::nobody && log_.error().empty()) {
    wait_until(has_requests_ ? 0 : std::min({next_sample, deadline_ms_, give_up}));
    const int64_t now = steady_clock_ms();
    if (running_.empty() || now >= give_up) break;
    if (result_.status != 0) give_up = std::min(give_up, now + kLastWordsMs);
    if (dismissal_ && !excused_ && result_.status == 0 && result_.stopped_by == StoppedBy::nobody) {
      dismissed_ = running_.size() < starts.size() || dismissal_();
      if (dismissed_) break;
    }
    if (now >= deadline_ms_) {
      dump_stacks_ = true;
      request_stop(StoppedBy::timeout);
    }
    if (std::exchange(has_requests_, false) || now >= next_sample) {
      sample();
      next_sample = now + std::clamp((now - began) / 4, kFirstSampleMs, kLongestSampleGapMs);
    }
  }
  // So that all that `setup` printed comes before what follows it.
  drain();
  return running_.empty() && result_.status == 0 && result_.stopped_by == StoppedBy::nobody;
}

bool Supervisor::pause_until(const std::function<bool()>& condition, int64_t most_ms) {
  wait_for([&] { return result_.stopped_by != StoppedBy::nobody || condition(); },
           std::min(most_ms, deadline_ms_ - steady_clock_ms()));
  return result_.stopped_by == StoppedBy::nobody;
}

bool Supervisor::pause_for(int64_t ms) {
  wait_until(std::min(steady_clock_ms() + ms, deadline_ms_));
  if (steady_clock_ms() >= deadline_ms_) request_stop(StoppedBy::timeout);
  return result_.stopped_by == StoppedBy::nobody;
}

void Supervisor::drain() {
  for (LogStream& stream : streams_) stream.drain(log_);
}

// Before anything is told to stop, since what a process does then is no fault of its own.
void Supervisor::note_background() {
  constexpr size_t kMostNoted = 10;
  constexpr size_t kLongestText = 500;
  if (reap() && !dismissed_) {
    if (background_.stops_by_name()) wait_for([this] { return background_.unfinished().empty(); }, kTerminateMs);
    result_.unfinished = background_.unfinished();
    reap();
  }
  result_.background_errors = background_.errors();
  result_.unfinished.resize(std::min(result_.unfinished.size(), kMostNoted));
  result_.background_errors.resize(std::min(result_.background_errors.size(), kMostNoted));
  const auto mask = [this](std::string& text) { text = masker_.mask(text).substr(0, kLongestText); };
  std::ranges::for_each(result_.unfinished, mask);
  for (BackgroundError& error : result_.background_errors) {
    mask(error.who);
    mask(error.exception);
  }
}

void Supervisor::end_all(bool has_peers) {
  const auto none_left = [this] { return !reap(); };
  if (dump_stacks_) {
    dump_stacks(log_, has_peers, [this](const std::function<bool()>& condition, int64_t most_ms) {
      wait_for(condition, most_ms);
      drain();
    });
  }
  const bool all_ended = wait_for(none_left, running_.empty() ? kFlushMs : 0);
  if ((running_.empty() || dismissed_) && result_.ended_well()) note_background();
  if (!all_ended) {
    drain();
    result_.lines_before_stop = log_.lines();
    signal_descendants(SIGTERM);
    const int64_t usual = result_.role_end == RoleEnd::dismissed ? kDismissalMs : kTerminateMs;
    wait_for(none_left, result_.stopped_by == StoppedBy::signal ? kPreemptionMs : usual);
  }
  const auto kill_all = [&] {
    if (none_left()) return true;
    signal_descendants(SIGKILL);
    return false;
  };
  if (!wait_for(kill_all, kKillMs) && result_.error.empty()) result_.error = "a process of the job could not be killed";
  for (LogStream& stream : streams_) stream.finish(log_);
}

bool Supervisor::wait_for(const std::function<bool()>& condition, int64_t most_ms) {
  // Only the end of a child wakes the runner, not that of a grandchild.
  constexpr int64_t kLookEveryMs = 20;
  const int64_t end = steady_clock_ms() + most_ms;
  while (!condition()) {
    if (steady_clock_ms() >= end) return false;
    wait_until(std::min(end, steady_clock_ms() + kLookEveryMs));
  }
  return true;
}

void Supervisor::wait_until(int64_t time_ms) {
  std::vector<pollfd> watched = {{signals_, POLLIN, 0}};
  for (const LogStream& stream : streams_) watched.push_back({stream.pipe(), POLLIN, 0});
  poll(watched.data(), watched.size(), static_cast<int>(std::clamp<int64_t>(time_ms - steady_clock_ms(), 0, 60'000)));
  for (size_t i = 0; i < streams_.size(); ++i) {
    if (watched[i + 1].revents != 0) streams_[i].pump(log_);
  }
  if (watched[0].revents != 0) take_signals();
}

void Supervisor::take_signals() {
  signalfd_siginfo info{};
  while (read(signals_, &info, sizeof info) > 0) {
    const auto number = static_cast<int>(info.ssi_signo);
    if (number == kDumpSignal) dump_stacks_ = true;
    if (number == kDumpSignal || number == kStopSignal) request_stop(StoppedBy::engine);
    if (number == SIGTERM || number == SIGINT) request_stop(StoppedBy::signal);
    if (number == kRequestSignal) has_requests_ = true;
  }
  reap();
}

void Supervisor::request_stop(StoppedBy reason) {
  asked_to_stop_ = true;
  // Once `run` has ended or failed by itself, a request changes nothing about how it went.
  if (result_.ended_ms == 0 && result_.status == 0 && result_.stopped_by == StoppedBy::nobody)
    result_.stopped_by = reason;
}

bool Supervisor::reap() {
  while (true) {
    // Left a zombie for the moment, so that /proc still says what it was.
    siginfo_t ended{};
    if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0) return false;
    const pid_t pid = ended.si_pid;
    if (pid == 0) return true;
    const int status = ended.si_code == CLD_EXITED ? ended.si_status : 128 + ended.si_status;
    const bool is_script = std::erase(running_, pid) > 0;
    if (!is_script && status != 0) background_.note_orphan(pid, status);
    rusage usage{};
    wait4(pid, nullptr, 0, &usage);
    peak_memory_ = std::max(peak_memory_, int64_t{usage.ru_maxrss} * 1024);
    if (!is_script || dismissed_ || excused_ || result_.status != 0) continue;
    result_.status = status;
    if (result_.status > 128 && result_.status < 128 + SIGRTMIN) result_.signal = result_.status - 128;
  }
}

void wake_supervisor() { kill(getpid(), SIGCHLD); }

}  // namespace shakedown::runner
