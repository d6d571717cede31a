#include "protocol/processes.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/process.h"
#include "protocol/posix.h"
#include "support/support.h"

namespace shakedown::protocol {
namespace {

// It changes its program without end, and has more variables than one read returns.
pid_t start_restless_process(const std::string& output) {
  const std::string again = R"(exec sh -c "$0" "$0")";
  return start_detached(
      {.arguments = {"sh", "-c", again, again},
       .env = {{"SHAKEDOWN_OUTPUT", output}, {"A", std::string(20'000, 'a')}, {"Z", std::string(20'000, 'z')}}});
}

TEST(KillOrphans, FindsAProcessInTheMiddleOfAnExecAndWaitsForItsEnd) {
  const std::string output = "/output-of-" + std::to_string(getpid());
  const pid_t other = start_restless_process(output + "-other");
  for (int round = 0; round < 30; ++round) {
    const pid_t orphan = start_restless_process(output);
    kill_orphans(output);
    EXPECT_FALSE(is_alive(orphan)) << "in round " << round;
    kill(orphan, SIGKILL);
    waitpid(orphan, nullptr, 0);
  }
  EXPECT_TRUE(is_alive(other));
  kill(other, SIGKILL);
  waitpid(other, nullptr, 0);
}

TEST(Processes, OneIsAliveUntilItsLastThreadHasEnded) {
  const pid_t pid = start_detached({{"python3", "-c",
                                     "import ctypes, threading, time\n"
                                     "threading.Thread(target=time.sleep, args=(600,)).start()\n"
                                     "ctypes.CDLL(None).pthread_exit(None)"}});
  while (read_text("/proc/" + std::to_string(pid) + "/status").find("State:\tZ") == std::string::npos) usleep(1000);
  EXPECT_TRUE(is_alive(pid));
  kill(pid, SIGKILL);
  siginfo_t ended{};
  waitid(P_PID, pid, &ended, WEXITED | WNOWAIT);
  EXPECT_FALSE(is_alive(pid));
  waitpid(pid, nullptr, 0);
}

TEST(Processes, WhatAChildLeavesDuringALookIsFound) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t child = start_detached({{"bash", "-c", "kill -STOP $$; sleep 600 & exit"}});
  siginfo_t change{};
  waitid(P_PID, child, &change, WSTOPPED);
  const std::vector<pid_t> found = living_descendants([&](pid_t pid) {
    if (pid == child) {
      kill(child, SIGCONT);
      waitid(P_PID, child, &change, WEXITED | WNOWAIT);
    }
    return getsid(pid) == child;
  });
  EXPECT_EQ(found.size(), 1);
  EXPECT_EQ(std::ranges::count(found, child), 0);
  kill(-child, SIGKILL);
  while (waitpid(-child, nullptr, 0) > 0) {
  }
  prctl(PR_SET_CHILD_SUBREAPER, 0);
}

}  // namespace
}  // namespace shakedown::protocol
