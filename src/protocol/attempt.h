// What a back end tells the host runner, and what the runner leaves behind. Both travel as JSON.
#pragma once

#include <csignal>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/roles.h"

namespace shakedown::protocol {

using Variables = std::map<std::string, std::string>;

// The Python that a host's PATH leads to.
struct ObservedStack {
  std::string python;                // its version; empty if there is none
  std::vector<std::string> folders;  // where it finds packages
  std::string stamp;                 // changes when a package is added to or removed from those folders
  Variables packages;                // normalised name to version
};

// One for all hosts of an attempt, or of one of its roles. Paths are as the hosts see them.
struct AttemptSpec {
  std::string run;
  std::string setup;
  Variables env;
  std::vector<std::string> unset;
  std::vector<std::string> secrets;  // names; their values are in the runner's own environment
  std::string source;
  std::string workdir;       // relative to source, or absolute
  std::string shared;        // empty: none
  std::string stack_folder;  // a virtual environment to put first on PATH; empty: none
  std::string coordinator;   // address:port
  bool one_machine = false;  // all hosts are this machine, so listen on loopback only
  int hosts = 1;             // over all slices
  int slices = 1;
  int processes = 1;
  bool mpi = false;
  std::string token;       // by which the hosts of an MPI job know each other
  int64_t timeout_ms = 0;  // 0: none
  // Where the launcher has observed the stack already (its packages left out), the runner only looks for changes.
  ObservedStack known_stack;
  Cast cast;
};

// The log had `lines` whole lines just before this moment, which counts from the start of `run`.
struct LineTime {
  int64_t lines = 0;
  int64_t ms = 0;
};

// Why the runner ended the workload.
enum class StoppedBy {
  signal,  // someone else sent it SIGTERM, as on preemption, or the host was interrupted
  engine,
  timeout,
  nobody,  // it ended by itself
};

// A process or a thread that failed while the script went on.
struct BackgroundError {
  std::string who;        // such as: the thread "saver"
  std::string exception;  // Python's last line for it, if it raised one
  int status = 0;         // otherwise, as a shell gives it
};

// For each file that was there before `run` started, how many of its first bytes are from then.
using EarlierFiles = std::map<std::string, int64_t>;
inline constexpr int64_t kWholeFile = std::numeric_limits<int64_t>::max();

// What JAX and PyTorch gave a host's processes, all together.
struct ObservedDevices {
  int present = 0;  // GPUs and TPU devices that the runner found
  int chips = 0;
  std::string kind;
  bool jax_on_cpu = false;      // in some process
  bool torch_on_cpu = false;    // some process imported it, and started no GPU
  bool held_by_others = false;  // a program that cannot be asked had an accelerator open
};

// Written last, atomically. Without it a host has not passed.
struct HostResult {
  int status = 0;  // as a shell gives it: 128 + N after signal N
  int signal = 0;
  bool in_setup = false;
  StoppedBy stopped_by = StoppedBy::nobody;
  std::string error;           // the runner's own trouble, such as a log that could not be written
  bool out_of_memory = false;  // the kernel killed a process for lack of memory while this host ran
  int64_t started_ms = 0;      // since 1970
  int64_t ended_ms = 0;
  int64_t setup_ms = 0;
  int64_t peak_memory = 0;  // bytes
  std::string machine;      // host name
  std::string hardware;
  ObservedDevices devices;
  Variables env;                           // as the workload saw them, secrets masked
  std::vector<std::string> own_variables;  // those of `env` that the workload itself set or changed
  Variables given;                         // what such a variable was before that, if it was set
  bool stack_observed = false;  // then `stack` is what the host started with; otherwise that was the known one
  ObservedStack stack;
  bool stack_changed = false;  // then `stack_after` is what the workload ended with
  ObservedStack stack_after;
  std::vector<LineTime> line_times;
  std::vector<BackgroundError> background_errors;
  std::vector<std::string> unfinished;  // the commands of what `run` left running
  int64_t lines_before_stop = -1;       // of the log, when the runner began to end what was left; -1 if nothing was
  EarlierFiles earlier_output;
  EarlierFiles earlier_shared;
  std::vector<std::string> unmasked;  // files that held a secret and could not be rewritten, named as citations are
  std::string role;                   // empty in a job without roles
  RoleEnd role_end = RoleEnd::as_usual;
  std::string role_trouble;  // what was seen, if that end is a bad one

  bool ended_well() const {
    return status == 0 && stopped_by == StoppedBy::nobody && error.empty() && role_end >= RoleEnd::dismissed;
  }
};

// The files of host K in an attempt's folder.
std::string log_name(int host);             // host-K.log
std::string result_name(int host);          // host-K.result.json
int host_of_result(std::string_view name);  // -1 for any other file
std::string output_name(int host);          // host-K, which is SHAKEDOWN_OUTPUT
std::string pid_name(int host);             // host-K.pid, a link to the runner's process id until the result is there
inline constexpr const char* kSpecName = "attempt.json";
std::string spec_name(int host);  // host-K.attempt.json, which stands in for that where hosts of several roles share it
// Where the shared folder is a copy: the names, each ended by a NUL, of the files that earlier attempts brought into
// it.
inline constexpr const char* kEarlierCopiesName = "earlier-copies";

// Signals to the runner: stop the workload; first make its Python processes print their stacks; or read its requests.
inline constexpr int kStopSignal = SIGUSR2;
inline constexpr int kDumpSignal = SIGUSR1;
inline constexpr int kRequestSignal = SIGALRM;
// Where it cannot be signalled alone, the runner finds these requests within half a second in the attempt's folder: a
// file with lines that read "stop" or "dump", or are orders (protocol/disruption.h).
inline constexpr const char* kRequestsName = "requests";

std::string encode(const AttemptSpec& spec);
std::string encode(const HostResult& result);
// Each returns false if the text is not what encode() writes.
bool decode(std::string_view text, AttemptSpec& spec);
bool decode(std::string_view text, HostResult& result);
// Whether this is the result of a host whose workload ended by itself with status 0.
bool ended_well(std::string_view result_text);

}  // namespace shakedown::protocol
