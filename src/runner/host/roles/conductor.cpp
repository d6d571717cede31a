#include "runner/host/roles/conductor.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "runner/host/roles/messages.h"
#include "runner/host/sockets.h"

namespace shakedown::runner {
namespace {

struct Caller {
  int socket = -1;
  std::string unread;
  bool is_a_host = false;
  bool is_informed = false;
};

class Conductor {
 public:
  Conductor(int listener, const std::vector<RolePart>& roles, const std::string& token)
      : listener_(listener), roles_(roles), token_(token), table_(roles.size()) {
    for (const RolePart& role : roles) hosts_.resize(hosts_.size() + role.hosts);
  }

  void run() {
    // A host that has not come yet must hear of a failure too, or it would wait for the others in vain.
    const auto all_have_come = [this] { return std::ranges::count(hosts_, RoleStage::absent, &RoleState::stage) == 0; };
    while (!work_is_done(roles_, table_) && !(any_failed(table_) && all_have_come())) {
      listen();
      inform();
    }
  }

 private:
  void listen() {
    std::vector<pollfd> watched(callers_.size() + 1, {listener_, POLLIN, 0});
    for (size_t i = 0; i < callers_.size(); ++i) watched[i].fd = callers_[i].socket;
    poll(watched.data(), watched.size(), -1);
    for (size_t i = 0; i < callers_.size(); ++i) {
      if (watched[i].revents != 0 && !hear(callers_[i])) close(std::exchange(callers_[i].socket, -1));
    }
    std::erase_if(callers_, [](const Caller& caller) { return caller.socket < 0; });
    if (watched.back().revents == 0) return;
    const int socket = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket >= 0) callers_.push_back({socket});
  }

  // Returns false if the caller has gone, or is no host of this attempt.
  bool hear(Caller& caller) {
    std::array<char, 1024> buffer;
    const ssize_t count = read(caller.socket, buffer.data(), buffer.size());
    if (count <= 0) return false;
    caller.unread.append(buffer.data(), count);
    for (size_t end = 0; (end = caller.unread.find('\0')) != std::string::npos; caller.unread.erase(0, end + 1)) {
      const auto report = read_report(token_, std::string_view(caller.unread).substr(0, end));
      if (!report || report->host < 0 || report->host >= std::ssize(hosts_)) return false;
      hosts_[report->host] = report->state;
      caller.is_a_host = true;
    }
    return caller.unread.size() < buffer.size();
  }

  RoleTable tally() const {
    RoleTable table;
    table.reserve(roles_.size());
    std::span<const RoleState> rest = hosts_;
    for (const RolePart& role : roles_) {
      const auto [least, most] = std::ranges::minmax(rest.first(role.hosts), {}, &RoleState::stage);
      table.emplace_back(rest.front()).stage = most.stage == RoleStage::failed ? most.stage : least.stage;
      rest = rest.subspan(role.hosts);
    }
    return table;
  }

  void inform() {
    const RoleTable before = std::exchange(table_, tally());
    const bool is_news = before != table_;
    const std::string message = table_message(token_, table_);
    for (Caller& caller : callers_) {
      if (!caller.is_a_host || (std::exchange(caller.is_informed, true) && !is_news)) continue;
      // It then calls again.
      if (!send_message(caller.socket, message)) shutdown(caller.socket, SHUT_RDWR);
    }
  }

  int listener_;
  const std::vector<RolePart>& roles_;
  const std::string& token_;
  std::vector<RoleState> hosts_;
  RoleTable table_;
  std::vector<Caller> callers_;
};

}  // namespace

void conduct(int listener, const std::vector<RolePart>& roles, const std::string& token) {
  Conductor(listener, roles, token).run();
}

}  // namespace shakedown::runner
