#include "runner/host/probe.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <set>
#include <string>

#include "protocol/posix.h"
#include "runner/host/devices.h"
#include "runner/host/sockets.h"
#include "runner/host/variables.h"

namespace shakedown::runner {
namespace {

// Both return what went wrong, or nothing.
std::string await_other_hosts(const std::string& coordinator, bool loopback, int hosts, int64_t deadline_ms) {
  const int listener = listen_on(coordinator, loopback);
  if (listener < 0) return errno_message("listen on the port of " + coordinator);
  std::set<std::string> missing;
  for (int host = 1; host < hosts; ++host) missing.insert(std::to_string(host));
  while (!missing.empty() && steady_clock_ms() < deadline_ms) {
    pollfd waiting{listener, POLLIN, 0};
    if (poll(&waiting, 1, 100) <= 0) continue;
    const int peer = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    if (missing.erase(receive_message(peer)) > 0) send_message(peer, "met");
    close(peer);
  }
  return missing.empty() ? "" : "host " + *missing.begin() + " did not arrive at " + coordinator;
}

std::string visit_first_host(const std::string& coordinator, const std::string& host, int64_t deadline_ms) {
  std::string problem;
  do {
    const int peer = connect_to(coordinator);
    if (peer < 0 && errno == EINTR) errno = ETIMEDOUT;
    problem = peer < 0 ? errno_message("reach " + coordinator) : "something else answers at " + coordinator;
    if (peer >= 0 && send_message(peer, host) && receive_message(peer) == "met") return "";
    if (peer >= 0) close(peer);
    poll(nullptr, 0, 100);
  } while (steady_clock_ms() < deadline_ms);
  return problem;
}

}  // namespace

int probe_host(int seconds) {
  Variables variables = inherited_variables();
  write_bytes(STDOUT_FILENO, "probe: files " + std::to_string(count_gpus(variables) + count_tpu_devices()) + "\n");
  const auto hosts = static_cast<int>(leading_number(variables["SHAKEDOWN_HOSTS"]));
  if (hosts < 2) return 0;
  // A firewall that drops packets would hold one call for minutes.
  struct sigaction interrupt{};
  interrupt.sa_handler = [](int) { alarm(1); };
  sigaction(SIGALRM, &interrupt, nullptr);
  alarm(static_cast<unsigned>(seconds));
  const int64_t deadline_ms = steady_clock_ms() + int64_t{seconds} * 1000;
  const std::string& coordinator = variables["SHAKEDOWN_COORDINATOR"];
  const std::string& host = variables["SHAKEDOWN_HOST"];
  const std::string problem = host == "0"
                                  ? await_other_hosts(coordinator, coordinator.starts_with("127."), hosts, deadline_ms)
                                  : visit_first_host(coordinator, host, deadline_ms);
  write_bytes(STDOUT_FILENO, problem.empty() ? "probe: met " + coordinator + "\n" : "probe: unmet " + problem + "\n");
  return problem.empty() ? 0 : 1;
}

}  // namespace shakedown::runner
