#include "runner/host/child.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "protocol/posix.h"
#include "runner/host/variables.h"

namespace shakedown::runner {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> entries_of(const Variables& variables) {
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.emplace_back(name).append("=").append(value);
  return entries;
}

int spawn(pid_t& pid, char* const* arguments, char* const* environment, int output, pid_t group) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  // The workload must not inherit what the runner blocks, nor what a shell or nohup had it ignore.
  sigset_t none;
  sigset_t all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  const int error = posix_spawn(&pid, arguments[0], &actions, &attributes, arguments, environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

Child start_child(const std::vector<std::string>& arguments, const Variables& variables, pid_t group) {
  const std::vector<std::string> entries = entries_of(variables);
  std::array<int, 2> pipe{};
  if (pipe2(pipe.data(), O_CLOEXEC) != 0) return {};
  pid_t pid = -1;
  const int error = spawn(pid, pointers_to(arguments).data(), pointers_to(entries).data(), pipe[1], group);
  close(pipe[1]);
  if (error != 0) {
    close(pipe[0]);
    errno = error;
    return {};
  }
  fcntl(pipe[0], F_SETFL, O_NONBLOCK);
  return {pid, pipe[0]};
}

void become(const std::vector<std::string>& arguments, const Variables& variables) {
  const std::vector<std::string> entries = entries_of(variables);
  execve(arguments[0].c_str(), pointers_to(arguments).data(), pointers_to(entries).data());
}

// --norc: under sshd, Debian's bash would read ~/.bashrc.
std::vector<std::string> bash_command(const std::string& script, const char* name) {
  const char* path = std::getenv("PATH");
  const std::string bash = find_on_path("bash", {{"PATH", path != nullptr ? path : ""}});
  // BusyBox's shell will do. One that lacks pipefail refuses to start, rather than hide a failure in a pipe.
  if (bash.empty() && access("/bin/bash", X_OK) != 0) return {"/bin/sh", "-eo", "pipefail", "-c", script, name};
  return {bash.empty() ? "/bin/bash" : bash, "--norc", "-eo", "pipefail", "-c", script, name};
}

std::string output_of(const std::vector<std::string>& arguments, const Variables& variables) {
  constexpr int64_t kPatienceMs = 60'000;
  const Child child = start_child(arguments, variables);
  if (child.pid < 0) return "";
  std::string text;
  const int64_t deadline = steady_clock_ms() + kPatienceMs;
  for (pollfd output{child.output, POLLIN, 0}; (output.revents & POLLHUP) == 0;) {
    const int64_t left = deadline - steady_clock_ms();
    if (left <= 0) {
      text.clear();
      break;
    }
    poll(&output, 1, static_cast<int>(left));
    text += read_descriptor(child.output);
  }
  close(child.output);
  kill(-child.pid, SIGKILL);
  waitpid(child.pid, nullptr, 0);
  return text;
}

}  // namespace shakedown::runner
