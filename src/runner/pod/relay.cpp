#include "runner/pod/relay.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <set>
#include <utility>

#include "protocol/frames.h"
#include "protocol/letters.h"
#include "protocol/posix.h"
#include "runner/pod/agent.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {
namespace {

// In a bucket, each look and each letter is paid for.
constexpr int64_t kRoundMs = 500;
// After this, no more letters pile up for a launcher that is gone. The next one opens a session of its own.
constexpr int64_t kSessionSilenceMs = int64_t{10} * 60 * 1000;

void copy_stream(int from, int to) {
  std::string buffer(kBytesInFrame, '\0');
  for (ssize_t count = 0; (count = read(from, buffer.data(), buffer.size())) > 0;) {
    if (!write_bytes(to, std::string_view(buffer).substr(0, count))) return;
  }
}

class Relay {
 public:
  Relay(std::string in, std::string out) : in_(std::move(in)), out_(std::move(out)) {}

  [[noreturn]] void run() {
    for (int64_t next_round = 0;;) {
      // Neither direction may block, since the agent reads nothing while it answers.
      pollfd agent{agent_, static_cast<int16_t>(inward_.empty() ? POLLIN : POLLIN | POLLOUT), 0};
      poll(&agent, 1, static_cast<int>(std::max<int64_t>(0, next_round - steady_clock_ms())));
      if ((agent.revents & POLLOUT) != 0) write_to_agent();
      if ((agent.revents & ~POLLOUT) != 0) read_from_agent();
      if (outward_.size() == kBytesInLetter) post();
      if (steady_clock_ms() < next_round) continue;
      post();
      look();
      if (steady_clock_ms() - heard_ms_ > kSessionSilenceMs) end_session();
      next_round = steady_clock_ms() + kRoundMs;
    }
  }

 private:
  void write_to_agent() {
    const ssize_t count = send(agent_, inward_.data(), inward_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count > 0) inward_.erase(0, count);
  }

  void read_from_agent() {
    const ssize_t count =
        recv(agent_, buffer_.data(), std::min(buffer_.size(), kBytesInLetter - outward_.size()), MSG_DONTWAIT);
    if (count > 0) return static_cast<void>(outward_.append(buffer_, 0, count));
    if (count < 0 && errno == EAGAIN) return;
    post();
    end_session();
  }

  void post() {
    if (outward_.empty()) return;
    if (!write_letter(out_, session_, sent_, std::exchange(outward_, ""))) return end_session();
    ++sent_;
  }

  void look() {
    const std::vector<Letter> letters = letters_in(in_);
    std::string newest;
    for (const Letter& letter : letters) {
      if (letter.number == 0 && opened_.insert(letter.session).second) newest = letter.session;
    }
    if (!newest.empty()) begin_session(newest);
    for (const Letter& letter : letters) {
      const bool current = agent_ >= 0 && letter.session == session_;
      if (current ? letter.number < received_ : opened_.contains(letter.session)) unlink(letter.path.c_str());
      if (!current || letter.number != received_) continue;
      if (const auto bytes = take_letter(letter)) {
        inward_ += *bytes;
        ++received_;
        heard_ms_ = steady_clock_ms();
      }
    }
  }

  void begin_session(const std::string& session) {
    end_session();
    session_ = session;
    sent_ = received_ = 0;
    agent_ = connect_to_pod_agent();
    heard_ms_ = steady_clock_ms();
    if (agent_ < 0) write_letter(out_, session_, sent_, "");
  }

  void end_session() {
    if (agent_ < 0) return;
    close(std::exchange(agent_, -1));
    inward_.clear();
    outward_.clear();
    write_letter(out_, session_, sent_, "");
  }

  std::string in_;
  std::string out_;
  std::set<std::string> opened_;
  std::string session_;
  int agent_ = -1;
  int64_t sent_ = 0;
  int64_t received_ = 0;
  int64_t heard_ms_ = 0;
  std::string inward_;
  std::string outward_;
  std::string buffer_ = std::string(kBytesInFrame, '\0');
};

}  // namespace

int link_to_pod_agent(const std::string& folder) {
  if (chdir(folder.c_str()) != 0) return agent_trouble("enter " + folder);
  const int agent = connect_to_pod_agent();
  if (agent < 0) return agent_trouble("reach the pod's agent");
  // A process for each direction, so that neither holds up the other.
  const pid_t inward = fork();
  if (inward < 0) return agent_trouble("start a process");
  if (inward == 0) {
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    copy_stream(STDIN_FILENO, agent);
    shutdown(agent, SHUT_RDWR);
    _exit(0);
  }
  signal(SIGPIPE, SIG_IGN);
  copy_stream(agent, STDOUT_FILENO);
  kill(inward, SIGKILL);
  waitpid(inward, nullptr, 0);
  return 0;
}

int relay_to_pod_agent(const std::string& folder, const std::string& in, const std::string& out) {
  if (chdir(folder.c_str()) != 0) return agent_trouble("enter " + folder);
  Relay(in, out).run();
}

}  // namespace shakedown::runner
