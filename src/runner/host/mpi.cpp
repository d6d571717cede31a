#include "runner/host/mpi.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <optional>

#include "protocol/posix.h"
#include "runner/host/child.h"
#include "runner/host/devices.h"
#include "runner/host/host.h"
#include "runner/host/sockets.h"
#include "runner/host/variables.h"

namespace shakedown::runner {
namespace {

struct MpiJob {
  AttemptSpec spec;
  Variables variables;
  std::string folder;
  int host = 0;
  std::string tally;  // a file with a byte for each rank that was started from this host and ended well

  // Each side of a connection shows one half of the token.
  std::string lead_word() const { return spec.token.substr(0, spec.token.size() / 2); }
  std::string follower_word() const { return spec.token.substr(spec.token.size() / 2); }
  std::string agent_socket() const { return "shakedown-mpi-" + spec.coordinator; }
};

struct Follower {
  int socket = -1;
  std::string address;
};

int fail_mpi(const std::string& message) {
  write_bytes(STDERR_FILENO, "shakedown: launcher mpi: " + message + "\n");
  return 1;
}

int exit_status_of(pid_t pid) {
  int status = 0;
  waitpid(pid, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool has_ended(pid_t pid) {
  siginfo_t ended{};
  return waitid(P_PID, pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0;
}

pid_t start_beside(const std::vector<std::string>& arguments, const Variables& variables) {
  const pid_t pid = fork();
  if (pid != 0) return pid;
  become(arguments, variables);
  _exit(fail_mpi(errno_message("start " + arguments[0])));
}

int64_t take_tally(const MpiJob& job) {
  const int64_t ranks = std::ssize(read_text(job.tally));
  unlink(job.tally.c_str());
  return ranks;
}

// Also the point at which all hosts have finished their `setup`. The first entry stands for this host.
std::vector<Follower> await_followers(const MpiJob& job, int listener) {
  std::vector<Follower> followers(job.spec.hosts);
  for (int missing = job.spec.hosts - 1; missing > 0;) {
    const int socket = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    const timeval patience{.tv_sec = 10};
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const int64_t host = receive_message(socket) == job.follower_word() ? leading_number(receive_message(socket)) : 0;
    if (host <= 0 || host >= job.spec.hosts || followers[host].socket >= 0 || !send_message(socket, job.lead_word())) {
      close(socket);
      continue;
    }
    const timeval no_limit{};
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &no_limit, sizeof no_limit);
    followers[host] = {socket, peer_address(socket)};
    --missing;
  }
  close(listener);
  return followers;
}

// In the environment, where Open MPI 4 (OMPI_) and 5 (PRTE_) each ignore the other's names.
Variables mpirun_variables(const MpiJob& job) {
  Variables variables = job.variables;
  variables["OMPI_ALLOW_RUN_AS_ROOT"] = variables["OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"] = "1";
  // mpirun splits the agent at spaces, which its real path may hold, and the other hosts' daemons crash unless they
  // too can find its first word.
  const std::string agent = "env /proc/" + std::to_string(getpid()) + "/exe mpi agent";
  for (const auto& [prefix, launcher] :
       {std::pair<std::string, std::string>("OMPI_MCA_", "rsh"), {"PRTE_MCA_", "ssh"}}) {
    const std::string settings = std::string(prefix).append("plm_").append(launcher);
    variables[prefix + "plm"] = launcher;
    variables[prefix + "ras"] = "^slurm";
    variables[settings + "_agent"] = agent;
    variables[settings + "_no_tree_spawn"] = "1";
  }
  if (job.spec.one_machine) variables.emplace("OMPI_MCA_btl_tcp_if_include", "lo");
  return variables;
}

std::vector<std::string> mpirun_command(const MpiJob& job, const std::string& mpirun,
                                        const std::vector<Follower>& followers) {
  const std::string ranks = std::to_string(job.spec.hosts * job.spec.processes);
  const std::string slots = ":" + std::to_string(job.spec.processes);
  std::string hosts = job.spec.one_machine ? "localhost:" + ranks : "localhost" + slots;
  for (size_t host = 1; host < followers.size() && !job.spec.one_machine; ++host)
    hosts += "," + followers[host].address + slots;
  return {mpirun,
          "-n",
          ranks,
          "--host",
          hosts,
          "--map-by",
          "slot",
          "--bind-to",
          "none",
          "--tag-output",
          "--leave-session-attached",  // otherwise a daemon forks, and takes its errors with it
          "/bin/sh",
          "-c",
          R"(exec "$SHAKEDOWN_MPI_PROGRAM" mpi rank)"};
}

// Passes on the agents' commands until mpirun ends, or each follower has one.
void relay_commands(int agents, const std::vector<Follower>& followers, pid_t mpirun) {
  for (size_t missing = followers.size() - 1; missing > 0;) {
    if (has_ended(mpirun)) return;
    pollfd waiting{agents, POLLIN, 0};
    const int agent = poll(&waiting, 1, 100) > 0 ? accept_own_user(agents) : -1;
    if (agent < 0) continue;
    const auto follower = std::ranges::find(followers, receive_message(agent), &Follower::address);
    if (follower != followers.end() && send_message(follower->socket, "run " + receive_message(agent))) {
      send_message(agent, "sent");
      --missing;
    }
    close(agent);
  }
}

int lead(const MpiJob& job) {
  const std::string mpirun = find_on_path("mpirun", job.variables);
  if (mpirun.empty()) return fail_mpi("mpirun: command not found; add Open MPI to the stack");
  const int listener = listen_on(job.spec.coordinator, job.spec.one_machine || job.spec.hosts == 1);
  const int agents = listen_locally(job.agent_socket());
  if (listener < 0 || agents < 0) return fail_mpi(errno_message("listen on " + job.spec.coordinator));
  const std::vector<Follower> followers = await_followers(job, listener);
  const pid_t pid = start_beside(mpirun_command(job, mpirun, followers), mpirun_variables(job));
  if (pid < 0) return fail_mpi(errno_message("start mpirun"));
  if (!job.spec.one_machine) relay_commands(agents, followers, pid);
  const int status = exit_status_of(pid);
  for (const Follower& follower : followers) send_message(follower.socket, "done");
  int64_t ended_well = take_tally(job);
  if (status != 0) return status;
  // mpirun can give up, as when it finds no route to a daemon, and still exit with 0.
  for (size_t host = 1; host < followers.size(); ++host)
    ended_well += leading_number(receive_message(followers[host].socket));
  const int ranks = job.spec.hosts * job.spec.processes;
  if (ended_well == ranks) return 0;
  return fail_mpi("mpirun exited with status 0, but only " + std::to_string(ended_well) + " of " +
                  std::to_string(ranks) + " ranks ran to their end");
}

// mpirun would wait for ever for a daemon that dies before it has called back.
std::optional<int> status_if_unnoticed(pid_t daemon, int socket) {
  constexpr int kTimeToNoticeMs = 30'000;
  pollfd first_host{socket, POLLIN, 0};
  while (!has_ended(daemon)) {
    if (poll(&first_host, 1, 500) > 0) return std::nullopt;
  }
  return poll(&first_host, 1, kTimeToNoticeMs) != 0 ? std::nullopt : std::optional(exit_status_of(daemon));
}

// The first host speaks for all ranks, so a follower fails only if it loses that host.
int follow(const MpiJob& job) {
  int socket = -1;
  // For as long as the first host's `setup` takes; if that host fails, this one is stopped.
  while ((socket = connect_to(job.spec.coordinator)) < 0) poll(nullptr, 0, 100);
  const bool greeted = send_message(socket, job.follower_word()) && send_message(socket, std::to_string(job.host));
  if (!greeted || receive_message(socket) != job.lead_word())
    return fail_mpi("something else listens on " + job.spec.coordinator);
  std::string message = receive_message(socket);
  if (message.starts_with("run ")) {
    const pid_t daemon = start_beside({"/bin/sh", "-c", message.substr(4)}, job.variables);
    if (const auto status = status_if_unnoticed(daemon, socket))
      return fail_mpi("Open MPI's daemon ended with status " + std::to_string(*status) + ", and mpirun did not notice");
    message = receive_message(socket);
  }
  const int64_t ended_well = take_tally(job);
  if (message != "done") return fail_mpi("Connection closed by peer: the first host is gone");
  send_message(socket, std::to_string(ended_well));
  return 0;
}

int act_as_agent(const MpiJob& job, const std::vector<std::string>& arguments) {
  std::string command;
  for (size_t i = 2; i < arguments.size(); ++i) command += arguments[i] + " ";
  const int socket = connect_locally(job.agent_socket());
  const bool sent = socket >= 0 && send_message(socket, arguments[1]) && send_message(socket, command) &&
                    receive_message(socket) == "sent";
  return sent ? 0 : fail_mpi("no host of this job has the address " + arguments[1]);
}

int become_script(MpiJob& job) {
  const auto rank = static_cast<int>(leading_number(job.variables["OMPI_COMM_WORLD_RANK"]));
  const int host = job.spec.cast.first_host + rank / job.spec.processes;
  const HostPlace place{host, job.folder + "/" + output_name(host), count_gpus(job.variables)};
  if (chdir(job.variables["SHAKEDOWN_MPI_WORKDIR"].c_str()) != 0) return fail_mpi(errno_message("enter the workdir"));
  become(bash_command(job.spec.run, "run"),
         process_variables(job.variables, job.spec, place, rank % job.spec.processes));
  return fail_mpi(errno_message("start bash"));
}

// Waits for the script, and ends as it did. mpirun signals a rank's whole process group, so none is passed on.
int act_as_rank(MpiJob& job) {
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &usual);
  const pid_t pid = fork();
  if (pid < 0) return fail_mpi(errno_message("start the script"));
  if (pid == 0) {
    sigprocmask(SIG_SETMASK, &usual, nullptr);
    _exit(become_script(job));
  }
  int status = 0;
  if (waitpid(pid, &status, 0) < 0) return fail_mpi(errno_message("wait for the script"));
  if (WIFSIGNALED(status)) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    raise(WTERMSIG(status));
    sigdelset(&all, WTERMSIG(status));
    sigprocmask(SIG_SETMASK, &all, nullptr);
    return 128 + WTERMSIG(status);
  }
  if (WEXITSTATUS(status) != 0) return WEXITSTATUS(status);
  const int tally = open(job.tally.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  return tally >= 0 && write_bytes(tally, ".") ? 0 : fail_mpi(errno_message("write " + job.tally));
}

}  // namespace

int run_mpi_role(const std::vector<std::string>& arguments) {
  MpiJob job{.variables = inherited_variables()};
  job.folder = job.variables[kMpiFolderVariable];
  job.host = static_cast<int>(leading_number(job.variables["SHAKEDOWN_HOST"]));
  const std::string spec = spec_path(job.folder, static_cast<int>(leading_number(job.variables[kMpiHostVariable])));
  if (!decode(read_text(spec), job.spec)) return fail_mpi("cannot read " + spec);
  job.spec.coordinator = job.variables["SHAKEDOWN_COORDINATOR"];
  job.tally = job.folder + "/.mpi-tally-" + job.variables[kMpiHostVariable];
  if (arguments[0] == "rank") return act_as_rank(job);
  if (arguments[0] == "agent" && arguments.size() > 2) return act_as_agent(job, arguments);
  unlink(job.tally.c_str());
  job.variables["SHAKEDOWN_MPI_PROGRAM"] = own_path();
  job.variables["SHAKEDOWN_MPI_WORKDIR"] = job.variables["PWD"];
  return job.host == 0 ? lead(job) : follow(job);
}

}  // namespace shakedown::runner
