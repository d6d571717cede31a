#include "runner/pod/agent.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "protocol/file_frames.h"
#include "protocol/letters.h"
#include "protocol/places.h"
#include "protocol/posix.h"
#include "runner/host/child.h"
#include "runner/host/variables.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {
namespace {

constexpr sockaddr_un kAgentAddress{AF_UNIX, "agent.socket"};
constexpr const char* kBuildLog = "build.log";
constexpr int64_t kPingEveryMs = 5000;
constexpr int64_t kLongestBuildMs = int64_t{2} * 3600 * 1000;
// Of the 30 s that a pod has once it is told to end, a launcher gets this much before the rescue script does.
constexpr int64_t kLauncherSilenceMs = 15'000;

const sockaddr* agent_address() { return reinterpret_cast<const sockaddr*>(&kAgentAddress); }

// Signals stay blocked for the runner, which so misses none that comes before it is ready.
pid_t start_logged(const std::vector<std::string>& arguments, const Variables& variables, const std::string& log,
                   bool is_runner) {
  const pid_t pid = fork();
  if (pid != 0) return pid;
  setsid();
  sigset_t none;
  sigemptyset(&none);
  if (!is_runner) sigprocmask(SIG_SETMASK, &none, nullptr);
  if (const int file = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666); file >= 0) {
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
  }
  become(arguments, variables);
  write_bytes(STDERR_FILENO, errno_message("start " + arguments[0]) + "\n");
  _exit(127);
}

class PodAgent {
 public:
  PodAgent(std::string folder, PodWaits waits, int listener)
      : folder_(std::move(folder)), waits_(waits), listener_(listener) {
    if (auto pad = variables_.extract(kPadVariable)) pad_ = std::move(pad.mapped());
    sigset_t handled;
    sigemptyset(&handled);
    for (const int number : {SIGCHLD, SIGTERM, SIGINT, SIGPIPE, kStopSignal, kDumpSignal, kRequestSignal})
      sigaddset(&handled, number);
    sigprocmask(SIG_BLOCK, &handled, nullptr);
    signals_ = signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK);
  }

  int run() {
    while (!is_done()) {
      constexpr int kLogEveryMs = 100;
      std::array<pollfd, 3> watched = {{{signals_, POLLIN, 0}, {link_, POLLIN, 0}, {listener_, POLLIN, 0}}};
      poll(watched.data(), watched.size(), behind_ ? 0 : stage_ == Stage::running ? kLogEveryMs : 1000);
      if (watched[0].revents != 0) take_signals();
      if (watched[1].revents != 0) read_link();
      if (watched[2].revents != 0) accept_link();
      if (stage_ == Stage::preparing && steady_clock_ms() - changed_ms_ > kLongestBuildMs) kill(-child_, SIGKILL);
      if (is_left_running()) abandon();
      report();
    }
    if (stage_ == Stage::ended && !collected_) rescue();
    if (stage_ == Stage::ended) return abandoned_ ? kAbandonedStatus : 0;
    if (terminating_) return 128 + SIGTERM;
    write_bytes(STDERR_FILENO, "shakedown: no launcher came to start the job\n");
    return kAbandonedStatus;
  }

 private:
  bool is_done() const {
    if (stage_ == Stage::running) return false;
    const int64_t now = steady_clock_ms();
    if (!terminating_) {
      return now - std::max(heard_ms_, changed_ms_) > (stage_ == Stage::ended ? waits_.after_ms : waits_.before_ms);
    }
    return stage_ != Stage::ended || collected_ || abandoned_ || now - heard_ms_ > kLauncherSilenceMs;
  }

  bool is_left_running() const {
    return stage_ == Stage::running && !terminating_ && waits_.during_ms > 0 &&
           steady_clock_ms() - heard_ms_ > waits_.during_ms;
  }

  // As an eviction would, so that the job can save a checkpoint. The pod's failure then ends all the others.
  void abandon() {
    abandoned_ = terminating_ = true;
    signal_runner(SIGTERM);
  }

  void enter(Stage stage, std::string detail = "") {
    stage_ = stage;
    detail_ = std::move(detail);
    changed_ms_ = steady_clock_ms();
    told_ = false;
  }

  void take_signals() {
    signalfd_siginfo info{};
    while (read(signals_, &info, sizeof info) > 0) {
      if (info.ssi_signo != SIGTERM && info.ssi_signo != SIGINT) continue;
      terminating_ = true;
      signal_runner(SIGTERM);
    }
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (pid != child_) continue;
      if (stage_ == Stage::running) enter(Stage::ended, read_text(in_attempt(result_name(host_))));
      if (stage_ == Stage::preparing) status == 0 ? enter(Stage::ready) : enter(Stage::unbuilt, read_text(kBuildLog));
    }
  }

  void signal_runner(int number) const {
    if (stage_ == Stage::running) kill(child_, number);
  }

  void accept_link() {
    drop_link();
    link_ = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
    const timeval patience{30, 0};
    setsockopt(link_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  }

  void drop_link() {
    if (link_ >= 0) close(std::exchange(link_, -1));
    greeted_ = false;
    reader_ = {};
  }

  bool send(const std::string& bytes) {
    if (link_ >= 0 && !write_bytes(link_, bytes)) drop_link();
    spoke_ms_ = steady_clock_ms();
    return link_ >= 0;
  }

  void read_link() {
    const ssize_t count = read(link_, buffer_.data(), buffer_.size());
    if (count <= 0) return drop_link();
    reader_.feed(std::string_view(buffer_).substr(0, count));
    while (const auto request = reader_.next()) stage_ == Stage::empty ? receive(*request) : serve(*request);
    heard_ms_ = steady_clock_ms();
    if (reader_.damaged()) drop_link();
  }

  void receive(const Frame& request) {
    switch (request.kind) {
      case Say::file:
        return files_.begin(request.name, request.data);
      case Say::bytes:
        return files_.append(request.data);
      case Say::folder:
        return files_.make_folder(request.name);
      case Say::link:
        return files_.make_link(request.name, request.data);
      case Say::secret:
        variables_[request.name] = request.data;
        return;
      case Say::build_variable:
        build_variables_[request.name] = request.data;
        return;
      case Say::include:
        return include(request.name);
      case Say::sealed:
        return unseal(request.data);
      case Say::prepare:
        return prepare(request.data);
      default:
        return serve(request);
    }
  }

  void include(const std::string& path) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    FrameReader frames;
    ssize_t count = -1;
    while (file >= 0 && (count = read(file, buffer_.data(), buffer_.size())) > 0) {
      frames.feed(std::string_view(buffer_).substr(0, count));
      while (const auto each = frames.next()) receive(*each);
    }
    if (count < 0) enter(Stage::unwritable, errno_message("read " + path));
    if (count == 0 && !frames.is_between_frames()) enter(Stage::unwritable, path + " did not arrive whole");
    if (file >= 0) close(file);
  }

  void unseal(const std::string& sealed) {
    FrameReader frames;
    frames.feed(under_pad(sealed, pad_).value_or("?"));
    while (const auto each = frames.next()) receive(*each);
    if (!frames.is_between_frames()) enter(Stage::unwritable, std::string("the secrets do not fit ") + kPadVariable);
  }

  void serve(const Frame& request) {
    const SendFrame sender = [this](const std::string& bytes) { return send(bytes); };
    switch (request.kind) {
      case Say::hello:
        sent_ = leading_number(request.data);
        greeted_ = true;
        told_ = false;
        return;
      case Say::go:
        return start(static_cast<int>(leading_number(request.name)), request.data);
      case Say::signal:
        return signal_runner(static_cast<int>(leading_number(request.data)));
      case Say::request:
        replace_file(in_attempt(kRequestsName), request.data);
        return signal_runner(kRequestSignal);
      case Say::list:
        send(frame(Say::answered, "", send_listing(request.name, sender)));
        return;
      case Say::fetch:
        send(frame(Say::answered, "", send_file(request.name, "", sender, leading_number(request.data))));
        return;
      case Say::collected:
        collected_ = true;
        return;
      default:
        return;
    }
  }

  void prepare(const std::string& script) {
    if (std::string error = files_.finish(); !error.empty()) return enter(Stage::unwritable, std::move(error));
    if (script.empty()) return enter(Stage::ready);
    build_variables_.insert(variables_.begin(), variables_.end());
    child_ = start_logged(bash_command(script, "build"), build_variables_, kBuildLog, false);
    child_ > 0 ? enter(Stage::preparing) : enter(Stage::unwritable, errno_message("start the stack's build"));
  }

  void start(int host, const std::string& coordinator) {
    if (stage_ != Stage::ready || terminating_) return;
    host_ = host;
    const std::string log = in_attempt(log_name(host));
    log_ = open(log.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    child_ =
        start_logged({own_path(), "run", in_attempt(""), std::to_string(host), coordinator}, variables_, log, true);
    enter(child_ > 0 ? Stage::running : Stage::ended);
  }

  std::string in_attempt(const std::string& name) const {
    return folder_ + "/" + kPodAttemptFolder + (name.empty() ? "" : "/" + name);
  }

  std::string_view log_from(int64_t& offset) {
    const ssize_t count = log_ < 0 ? 0 : std::max<ssize_t>(0, pread(log_, buffer_.data(), buffer_.size(), offset));
    offset += count;
    return std::string_view(buffer_).substr(0, count);
  }

  // One piece at a time, so that a job which prints without pause can still be stopped.
  void report() {
    // The container's own log is for `kubectl logs`, and for a launcher that finds the container dead.
    const std::string_view unprinted = log_from(printed_);
    write_bytes(STDOUT_FILENO, unprinted);
    behind_ = unprinted.size() == buffer_.size();
    if (!greeted_) return;
    const std::string_view unsent = log_from(sent_);
    if (!unsent.empty()) send(frame(Say::log, "", unsent));
    const bool more = unsent.size() == buffer_.size();
    behind_ |= more;
    if (!told_ && !(more && stage_ == Stage::ended)) {
      told_ = send(frame(Say::stage, std::string(1, static_cast<char>(stage_)), detail_));
    }
    if (steady_clock_ms() - spoke_ms_ > kPingEveryMs) send(frame(Say::ping));
  }

  void rescue() {
    if (access(kPodRescueScript, F_OK) != 0) return;
    const pid_t pid = start_logged({"/bin/sh", kPodRescueScript, std::to_string(host_)}, variables_, "", false);
    if (pid > 0) waitpid(pid, nullptr, 0);
  }

  std::string folder_;
  PodWaits waits_;
  int listener_;
  int signals_ = -1;
  std::string buffer_ = std::string(kBytesInFrame, '\0');

  int link_ = -1;
  FrameReader reader_;
  bool greeted_ = false;
  bool told_ = false;
  int64_t heard_ms_ = steady_clock_ms();
  int64_t spoke_ms_ = 0;

  Stage stage_ = Stage::empty;
  std::string detail_;
  int64_t changed_ms_ = 0;
  FileReceiver files_;
  Variables variables_ = inherited_variables();
  Variables build_variables_;
  std::string pad_;
  pid_t child_ = -1;
  int host_ = 0;
  bool terminating_ = false;
  bool abandoned_ = false;
  bool collected_ = false;

  int log_ = -1;
  int64_t sent_ = 0;
  int64_t printed_ = 0;
  bool behind_ = false;
};

}  // namespace

int agent_trouble(const std::string& action) {
  write_bytes(STDERR_FILENO, "shakedown-host: " + errno_message(action) + "\n");
  return 2;
}

int run_pod_agent(const std::string& folder, PodWaits waits) {
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (chdir(folder.c_str()) != 0 || bind(listener, agent_address(), sizeof kAgentAddress) != 0 ||
      listen(listener, SOMAXCONN) != 0) {
    return agent_trouble("listen in " + folder);
  }
  return PodAgent(folder, waits, listener).run();
}

int connect_to_pod_agent() {
  constexpr int kTryEveryMs = 5;
  const int agent = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  // The agent may only just have been delivered.
  const int64_t give_up = steady_clock_ms() + kLauncherSilenceMs;
  while (connect(agent, agent_address(), sizeof kAgentAddress) != 0) {
    if (steady_clock_ms() > give_up) {
      close(agent);
      return -1;
    }
    poll(nullptr, 0, kTryEveryMs);
  }
  return agent;
}

}  // namespace shakedown::runner
