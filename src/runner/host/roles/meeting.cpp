#include "runner/host/roles/meeting.h"

#include <poll.h>
#include <unistd.h>

#include <thread>
#include <utility>

#include "protocol/posix.h"
#include "runner/host/roles/conductor.h"
#include "runner/host/sockets.h"
#include "runner/host/supervisor.h"

namespace shakedown::runner {
namespace {

// Back ends start all hosts together, but a pod's name can take a while to be known.
constexpr int64_t kFirstCallMs = 300'000;
constexpr int64_t kCallAgainMs = 60'000;

}  // namespace

Meeting::Meeting(AttemptSpec spec, int host, RoleState own)
    : spec_(std::move(spec)), own_{host, std::move(own)}, news_{RoleTable(spec_.cast.roles.size())} {}

std::shared_ptr<Meeting> Meeting::join(const AttemptSpec& spec, int host, RoleState own) {
  std::shared_ptr<Meeting> meeting(new Meeting(spec, host, std::move(own)));
  if (host == 0) meeting->start_conducting(meeting);
  if (meeting->news().trouble.empty()) std::thread([meeting] { meeting->keep_in_touch(); }).detach();
  return meeting;
}

void Meeting::start_conducting(const std::shared_ptr<Meeting>& self) {
  const int listener = listen_on(spec_.coordinator, spec_.one_machine);
  if (listener < 0) {
    news_.trouble = errno_message("listen on " + spec_.coordinator);
    return;
  }
  news_.conducts = true;
  std::thread([self, listener] {
    conduct(listener, self->spec_.cast.roles, self->spec_.token);
    const std::scoped_lock lock(self->mutex_);
    self->news_.conducts = false;
    wake_supervisor();
  }).detach();
}

void Meeting::keep_in_touch() {
  int64_t give_up = steady_clock_ms() + kFirstCallMs;
  std::string trouble;
  for (int pause_ms = 2; !is_over() && steady_clock_ms() < give_up; pause_ms = std::min(pause_ms * 2, 200)) {
    const int socket = connect_to(spec_.coordinator);
    trouble = socket < 0 ? errno_message("reach host 0 at " + spec_.coordinator)
                         : "no host of this job answers at " + spec_.coordinator;
    if (socket >= 0 && converse(socket)) give_up = steady_clock_ms() + kCallAgainMs;
    poll(nullptr, 0, pause_ms);
  }
  if (is_over()) return;
  const std::scoped_lock lock(mutex_);
  news_.trouble = trouble;
  wake_supervisor();
}

bool Meeting::converse(int socket) {
  keep_alive(socket);
  {
    const std::scoped_lock lock(mutex_);
    socket_ = socket;
    // On host 0's own machine its name may lead to loopback, which would mean nothing to the others.
    const std::string address = own_address(socket);
    own_.state.address =
        address.starts_with("127.") ? spec_.coordinator.substr(0, spec_.coordinator.rfind(':')) : address;
    send_report();
  }
  bool answered = false;
  while (const auto table = read_table(spec_.token, receive_message(socket))) {
    if (table->size() != spec_.cast.roles.size()) break;
    answered = true;
    const std::scoped_lock lock(mutex_);
    news_.table = *table;
    wake_supervisor();
  }
  const std::scoped_lock lock(mutex_);
  close(std::exchange(socket_, -1));
  return answered;
}

bool Meeting::is_over() const {
  const RoleTable table = news().table;
  return any_failed(table) || work_is_done(spec_.cast.roles, table);
}

void Meeting::send_report() { news_.delivered = send_message(socket_, report_message(spec_.token, own_)); }

void Meeting::reach(RoleStage stage) {
  const std::scoped_lock lock(mutex_);
  own_.state.stage = stage;
  send_report();
}

Meeting::News Meeting::news() const {
  const std::scoped_lock lock(mutex_);
  News news = news_;
  news.delivered |= any_failed(news.table) || work_is_done(spec_.cast.roles, news.table);
  return news;
}

}  // namespace shakedown::runner
