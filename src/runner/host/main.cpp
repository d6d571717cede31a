// The host runner: a small static program that every back end starts on each host of an attempt.
#include <unistd.h>

#include <string>
#include <vector>

#include "protocol/posix.h"
#include "protocol/processes.h"
#include "runner/host/host.h"
#include "runner/host/mpi.h"
#include "runner/host/probe.h"
#include "runner/pod/agent.h"
#include "runner/pod/relay.h"
#include "runner/vocabulary.h"

namespace {

using namespace shakedown::runner;

constexpr const char* kUsage = R"(usage:
  shakedown-host run FOLDER HOST [COORDINATOR]   run one host of the attempt in FOLDER/attempt.json; FOLDER is absolute
  shakedown-host orphans FOLDER HOST             end what that host's runner left running when it was killed
  shakedown-host pod FOLDER KEEP_MS [MS MS]      be a pod's first process, and take the attempt from a launcher; the
                                                 last two are its waits before the job and during it
  shakedown-host link FOLDER                     join standard input and output to that process
  shakedown-host probe SECONDS                   within a job: count the devices, and meet the other hosts
  shakedown-host relay FOLDER IN OUT             join the letters in two folders to that process
  shakedown-host observe                         print the machine and the stack for the attempt on standard input)";

int complain(const std::string& message) {
  write_bytes(STDERR_FILENO, "shakedown-host: " + message + "\n");
  return 2;
}

int observe() {
  AttemptSpec spec;
  if (!decode(read_descriptor(STDIN_FILENO), spec)) return complain("standard input is not an attempt's specification");
  if (chdir(spec.source.c_str()) != 0) return complain(errno_message("enter " + spec.source));
  return write_bytes(STDOUT_FILENO, encode(observe_host(spec))) ? 0 : 2;
}

// Exits 0 once the result is written, however the workload ended.
int run(const std::string& folder, int host, const std::string& coordinator) {
  AttemptSpec spec;
  if (!decode(read_text(spec_path(folder, host)), spec)) return complain("cannot read " + spec_path(folder, host));
  if (!coordinator.empty()) spec.coordinator = coordinator;
  const std::string pid_file = folder + "/" + pid_name(host);
  const std::string result_file = folder + "/" + result_name(host);
  // A link is made whole in one step, and only once: no host runs twice.
  if (symlink(std::to_string(getpid()).c_str(), pid_file.c_str()) != 0)
    return complain(errno_message("create " + pid_file));
  if (!replace_file(result_file, encode(run_host(spec, folder, host))))
    return complain(errno_message("write " + result_file));
  unlink(pid_file.c_str());
  return 0;
}

// A pod that an earlier release created gives only the first wait.
int pod(const std::vector<std::string>& arguments) {
  const int64_t keep_ms = leading_number(arguments[2]);
  if (arguments.size() != 5) return run_pod_agent(arguments[1], {.before_ms = keep_ms, .after_ms = keep_ms});
  return run_pod_agent(arguments[1], {leading_number(arguments[3]), leading_number(arguments[4]), keep_ms});
}

}  // namespace

// Encoding our own types cannot fail, and a host that leaves no result has not passed.
// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int count, char** words) {
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() == 1 && arguments[0] == "observe") return observe();
  if (arguments.size() > 1 && arguments[0] == "mpi") return run_mpi_role({arguments.begin() + 1, arguments.end()});
  if (arguments.size() == 2 && arguments[0] == "probe")
    return probe_host(static_cast<int>(leading_number(arguments[1])));
  if (arguments.size() >= 3 && arguments[0] == "pod") return pod(arguments);
  if (arguments.size() == 4 && arguments[0] == "relay")
    return relay_to_pod_agent(arguments[1], arguments[2], arguments[3]);
  if (arguments.size() == 2 && arguments[0] == "link") return link_to_pod_agent(arguments[1]);
  if (arguments.size() == 3 && arguments[0] == "orphans") {
    kill_orphans(arguments[1] + "/" + output_name(static_cast<int>(leading_number(arguments[2]))));
    return 0;
  }
  if (arguments.size() < 3 || arguments.size() > 4 || arguments[0] != "run") return complain(kUsage);
  return run(arguments[1], static_cast<int>(leading_number(arguments[2])), arguments.size() == 4 ? arguments[3] : "");
}
