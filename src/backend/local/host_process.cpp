#include "backend/local/host_process.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <csignal>
#include <utility>

#include "base/text.h"
#include "protocol/attempt.h"
#include "protocol/processes.h"

namespace shakedown::backend {

void HostProcess::ensure_started(const Program& runner, bool may_start, Callback ended) {
  ended_ = std::move(ended);
  {
    const Fd log = open_file(folder_ / protocol::log_name(host_), O_WRONLY | O_CREAT | O_APPEND);
    // Where the file system has no locks, the runner still starts; only attaching needs them.
    const bool running = flock(log.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!running && may_start && !has_started()) {
      pid_ = start_detached(runner, {.out = log.get(), .err = log.get()});
      is_child_ = true;
    }
  }
  watch();
}

void HostProcess::ensure_started_by_proxy(const Program& proxy, bool may_start, Callback ended) {
  ensure_started(proxy, may_start, std::move(ended));
  proxy_ = std::exchange(pid_, 0);
  is_child_ = false;
  watch();
}

bool HostProcess::has_started() const {
  std::error_code ignored;
  return fs::is_symlink(folder_ / protocol::pid_name(host_), ignored) ||
         fs::exists(folder_ / protocol::result_name(host_), ignored);
}

void HostProcess::signal(int number) {
  if (pid_ > 0) kill(pid_, number);
  undelivered_signal_ = pid_ > 0 ? 0 : number;
}

void HostProcess::find_runner() {
  std::error_code ignored;
  const std::string id = fs::read_symlink(folder_ / protocol::pid_name(host_), ignored);
  const auto pid = static_cast<pid_t>(parse_int(id).value_or(0));
  // The id may be from another machine that shares the folder.
  const std::string command = protocol::command_line_of(pid);
  // In a project that was moved, it names the old folder, and still writes this log.
  if (!contains(command, folder_.native()) &&
      !fs::equivalent("/proc/" + id + "/fd/1", folder_ / protocol::log_name(host_), ignored))
    return;
  pid_ = pid;
  if (undelivered_signal_ != 0) signal(undelivered_signal_);
}

void HostProcess::watch() {
  constexpr Duration kWithoutDescriptor(20);
  watch_.reset();
  process_ = pid_ > 0 ? open_process(pid_) : Fd();
  const auto look = [this] { look_again(); };
  watch_ = process_ ? loop_.when_readable(process_.get(), look) : loop_.after(kWithoutDescriptor, look);
}

void HostProcess::look_again() {
  const bool alive = is_child_ ? waitpid(pid_, nullptr, WNOHANG) == 0 : is_locked(folder_ / protocol::log_name(host_));
  if (!is_child_ || !alive) pid_ = 0;
  if (!alive) {
    if (proxy_ > 0) waitpid(proxy_, nullptr, 0);  // it has let go of the log, so it is ending
    watch_.reset();
    process_ = Fd();
    std::exchange(ended_, nullptr)();
    return;
  }
  if (!is_child_) find_runner();
  watch();
}

}  // namespace shakedown::backend
