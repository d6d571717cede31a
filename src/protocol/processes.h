// The workload's processes, as /proc shows them.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "protocol/attempt.h"

namespace shakedown::protocol {

struct ProcessMemory {
  int64_t resident = 0;  // bytes
  int64_t shared = 0;    // the part that files and shared memory back
};

// All that descend from this process. As a subreaper it adopts daemons, so these include them.
std::vector<pid_t> descendants();
// Those that are alive and wanted. A look can miss a process whose parent ends meanwhile, so this is for a caller that
// must be able to trust an empty answer. No other thread may reap this process's children.
std::vector<pid_t> living_descendants(const std::function<bool(pid_t)>& wanted);
void signal_descendants(int signal);
bool is_python(pid_t pid);
// As ps shows it: T if it is stopped, D while it waits in the kernel and takes no signal. 0 once it is gone.
char state_of(pid_t pid);
// Whether its first thread sleeps on a futex. False where the kernel does not tell.
bool waits_on_a_lock(pid_t pid);
bool is_alive(pid_t pid);

ProcessMemory memory_of(pid_t pid);
std::string command_name_of(pid_t pid);
// With spaces between them. None while it starts another program, or once it has begun to end, which may take long.
std::string arguments_of(pid_t pid);
// Its arguments, or else its name.
std::string command_line_of(pid_t pid);
pid_t parent_of(pid_t pid);
// As what a shell starts with `&` does.
bool ignores_quit(pid_t pid);
Variables environment_of(pid_t pid);
// How many processes the kernel has killed for lack of memory since it started.
int64_t out_of_memory_kills();

// For when a runner was killed outright: ends every process whose SHAKEDOWN_OUTPUT is `output`, and their children.
// Returns once they are gone.
void kill_orphans(const std::string& output);

}  // namespace shakedown::protocol
