#include "backend/kubernetes/program_stream.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <deque>

#include "base/error.h"
#include "base/text.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;

// Returns the program's end.
Fd pair_with(Fd& ours) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("start", "kubectl", errno);
  ours = Fd(ends[0]);
  return Fd(ends[1]);
}

int status_in(std::string_view complaint) {
  if (contains(complaint, "(Forbidden)") || contains(complaint, "denied the request")) return 403;
  return contains(complaint, "Upgrade request required") ? 400 : 0;
}

class ProgramStream final : public Connection {
 public:
  ProgramStream(Loop& loop, const Program& kubectl, OnBytes on_message, OnReply on_end)
      : loop_(loop), on_message_(std::move(on_message)), on_end_(std::move(on_end)) {
    try {
      const Fd stream = pair_with(stream_);
      const Fd errors = pair_with(errors_);
      // It outlives a launcher that is killed only until the pod sees the end of its input.
      pid_ = start_detached(kubectl, {stream.get(), stream.get(), errors.get()});
      listen();
      listen_to_errors();
    } catch (const std::runtime_error& error) {
      complaint_ = error.what();
      readable_ = loop_.after(0s, [this] { end(); });
    }
  }
  ProgramStream(const ProgramStream&) = delete;
  ProgramStream& operator=(const ProgramStream&) = delete;
  ~ProgramStream() override {
    if (pid_ <= 0) return;
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  void send(std::shared_ptr<const std::string> bytes) override {
    outgoing_.push_back(std::move(bytes));
    write_some();
  }

 private:
  void listen() {
    readable_ = loop_.when_readable(stream_.get(), [this] {
      std::string message(size_t{64} << 10, kStandardOutput);
      const ssize_t count = recv(stream_.get(), &message[1], message.size() - 1, MSG_DONTWAIT);
      if (count == 0 || (count < 0 && errno != EAGAIN)) return end();
      // A descriptor can have only one watch, and this one lasts until its callback has returned.
      readable_ = loop_.after(0s, [this] { listen(); });
      // A copy, since the callback may drop this connection.
      if (count > 0) OnBytes{on_message_}(std::string_view(message).substr(0, count + 1));
    });
  }

  void listen_to_errors() {
    complaining_ = loop_.when_readable(errors_.get(), [this] {
      if (take_errors()) complaining_ = loop_.after(0s, [this] { listen_to_errors(); });
    });
  }

  // False once no more can come.
  bool take_errors() {
    std::array<char, 4096> buffer{};
    const ssize_t count = recv(errors_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count > 0 && complaint_.size() < buffer.size()) complaint_.append(buffer.data(), count);
    return count > 0 || (count < 0 && errno == EAGAIN);
  }

  void write_some() {
    while (!outgoing_.empty()) {
      const std::string& bytes = *outgoing_.front();
      const ssize_t count =
          ::send(stream_.get(), bytes.data() + sent_, bytes.size() - sent_, MSG_DONTWAIT | MSG_NOSIGNAL);
      if (count < 0) {
        if (errno == EAGAIN) writable_ = loop_.after(5ms, [this] { write_some(); });
        return;
      }
      sent_ += count;
      if (sent_ < bytes.size()) continue;
      outgoing_.pop_front();
      sent_ = 0;
    }
  }

  void end() {
    take_errors();
    const Reply reply{status_in(complaint_), complaint_.empty() ? "kubectl exec ended" : complaint_};
    OnReply{on_end_}(reply);
  }

  Loop& loop_;
  OnBytes on_message_;
  OnReply on_end_;
  Fd stream_;
  Fd errors_;
  pid_t pid_ = 0;
  std::deque<std::shared_ptr<const std::string>> outgoing_;
  size_t sent_ = 0;
  std::string complaint_;
  Pending readable_;
  Pending complaining_;
  Pending writable_;
};

}  // namespace

std::unique_ptr<Connection> stream_through(Loop& loop, const Program& kubectl, OnBytes on_message, OnReply on_end) {
  return std::make_unique<ProgramStream>(loop, kubectl, std::move(on_message), std::move(on_end));
}

}  // namespace shakedown::backend::kubernetes
