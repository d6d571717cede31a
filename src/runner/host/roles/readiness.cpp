#include "runner/host/roles/readiness.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <mutex>
#include <thread>

#include "protocol/posix.h"
#include "runner/host/sockets.h"
#include "runner/host/supervisor.h"

namespace shakedown::runner {
namespace {

// std::regex recurses once for each character.
constexpr size_t kLongestMatchedLine = 2000;

std::string lack_of_an_answer(int socket, const std::string& endpoint, const std::string& path) {
  const timeval patience{.tv_sec = 10};
  setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  const std::string request = "GET " + path + " HTTP/1.1\r\nHost: " + endpoint + "\r\nConnection: close\r\n\r\n";
  send(socket, request.data(), request.size(), MSG_NOSIGNAL);
  // To its end, since a server that is hung up on prints a traceback.
  constexpr size_t kLongestAnswer = 1 << 20;
  std::string answer;
  std::array<char, 4096> buffer;
  for (ssize_t count = 0; answer.size() < kLongestAnswer && (count = read(socket, buffer.data(), buffer.size())) > 0;)
    answer.append(buffer.data(), count);
  const int64_t status = answer.starts_with("HTTP/") ? leading_number(answer.substr(answer.find(' ') + 1, 3)) : 0;
  if (status >= 200 && status < 400) return "";
  return "GET http://" + endpoint + path +
         (status == 0 ? " gets no HTTP answer" : " answers " + std::to_string(status));
}

std::string call_service(const std::string& endpoint, const std::string& path) {
  const int socket = connect_to(endpoint);
  if (socket < 0) {
    const std::string lack = errno_message("connect to " + endpoint);
    const bool on_loopback = !refuses_connections("127.0.0.1" + endpoint.substr(endpoint.rfind(':')));
    return on_loopback && !endpoint.starts_with("127.") ? lack + "; it listens on 127.0.0.1 only" : lack;
  }
  std::string lack = path.empty() ? "" : lack_of_an_answer(socket, endpoint, path);
  close(socket);
  return lack;
}

}  // namespace

struct ReadinessWatch::Calls {
  std::mutex mutex;
  std::string lack;
};

ReadinessWatch::ReadinessWatch(const Readiness& wanted, const std::string& endpoint)
    : pattern_text_(wanted.log), calls_(std::make_shared<Calls>()) {
  if (!wanted.log.empty()) pattern_.emplace(wanted.log);
  if (!wanted.port && wanted.http.empty()) return;
  calls_->lack = endpoint + " does not answer";
  std::thread([calls = calls_, endpoint, path = wanted.http] {
    const int64_t began = steady_clock_ms();
    for (bool ready = false; !ready;) {
      poll(nullptr, 0, static_cast<int>(std::clamp<int64_t>((steady_clock_ms() - began) / 20, 20, 500)));
      std::string lack = call_service(endpoint, path);
      ready = lack.empty();
      const std::scoped_lock lock(calls->mutex);
      calls->lack = std::move(lack);
    }
    wake_supervisor();
  }).detach();
}

void ReadinessWatch::read(std::string_view bytes) {
  while (pattern_ && !bytes.empty()) {
    const size_t end = std::min(bytes.find_first_of("\r\n"), bytes.size());
    line_ += bytes.substr(0, std::min(end, kLongestMatchedLine - line_.size()));
    // An unfinished line counts too: a service may print no more until it is called.
    if (std::regex_search(line_, *pattern_)) pattern_.reset();
    if (end < bytes.size()) line_.clear();
    bytes.remove_prefix(std::min(end + 1, bytes.size()));
  }
}

std::string ReadinessWatch::lack() const {
  if (pattern_) return "no line matches " + pattern_text_;
  const std::scoped_lock lock(calls_->mutex);
  return calls_->lack;
}

bool refuses_connections(const std::string& endpoint) {
  const int socket = connect_to(endpoint);
  if (socket < 0) return errno == ECONNREFUSED;
  close(socket);
  return false;
}

}  // namespace shakedown::runner
