// What the engine needs from a place to run. A back end submits, observes, stops, collects and re-attaches; retries,
// time limits and verdicts are not its business. Every call is made on the loop's thread and must not block it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/loop.h"
#include "base/process.h"
#include "model/failure.h"
#include "model/goodput.h"
#include "model/job_spec.h"
#include "protocol/attempt.h"

namespace shakedown::backend {

// One attempt of one job.
struct Launch {
  std::string resource;  // unique, and valid as a DNS label; stored before it is submitted
  std::string handle;    // the last that the observer was given; empty if none
  JobSpec job;
  std::string image;  // the stack's, with its digest; job.stack.lock names its lock
  int64_t run_id = 0;
  int64_t job_id = 0;
  int attempt = 1;
  fs::path folder;  // exists, on this machine; receives each host's log, result and output (protocol/attempt.h)
  fs::path shared;  // the job's shared folder on this machine; what is collected from another place goes here
  bool follows_an_attempt = false;             // a retry or a side job, whose shared folder may not start empty
  std::vector<std::string> avoid;              // machines blamed for earlier attempts
  std::vector<std::string> hidden_secrets;     // other jobs' secrets, which this one must not inherit
  std::vector<AttemptTimes> times;             // of the job's attempts up to this one, when it was opened
  std::map<std::string, std::string> servers;  // the stack's images for Pathways, once it is prepared
  protocol::Cast cast;                         // in one of role_launches()
};

// How an attempt ended, as far as the back end knows.
struct Ending {
  // An eviction, a lost node, a refused submission, output that could not be collected.
  std::vector<Failure> reported;
  // Where the back end observed the stack and the hardware for the hosts (AttemptSpec::known_stack): what it saw.
  std::shared_ptr<const protocol::HostResult> known;
  std::vector<std::string> warnings;  // about the target
};

// Told of one attempt, on the loop's thread, and never from within a call to the back end.
class Observer {
 public:
  virtual ~Observer() = default;
  // Whatever attach() will need besides the resource's name. It is stored before this returns.
  virtual void on_handle(const std::string& handle) = 0;
  // Why it has not started, in the scheduler's words, with its place in the queue where that is known. Each call
  // replaces the last, and on_started() ends it.
  virtual void on_waiting(const std::string& /*why*/) {}
  // It has left the queue. From here on the back end appends to the logs in the attempt's folder, as best it can.
  virtual void on_started(const std::vector<std::string>& machines) = 0;
  // One host has ended badly or is lost while others still run. The engine stops them after their last words.
  virtual void on_host_failed() = 0;
  // False while logs cannot arrive, so that the silence is not taken for a hang; true once they can again.
  virtual void on_contact(bool) {}
  // Exactly once, also after stop(): nothing runs any more, and the logs, results and output are all in the folder.
  virtual void on_ended(const Ending& ending) = 0;
};

enum class Stop { plainly, with_stack_dumps };

// Is given a sentence on what could not be deleted and what to do about it, or nothing if all is gone.
using Released = std::function<void(const std::string& left_behind)>;

// One thing that `doctor` looked at.
struct Examination {
  bool ok = false;
  std::string subject;
  std::string detail;  // what was found, and if that is bad, what to do
};

class Backend {
 public:
  virtual ~Backend() = default;

  // Throws an InputError if the job cannot run here: a missing tool, right or secret. Called for all jobs before any
  // starts, and not on the loop: it may block, so remember what has been checked.
  virtual void check(const JobSpec& job) = 0;
  // For `doctor` and `gc`; these block too. sweep() removes what this home created and has expired, and names it.
  virtual std::vector<Examination> examine() = 0;
  virtual std::vector<std::string> sweep(bool dry_run) = 0;
  // The job's SHAKEDOWN_SHARED, or nothing if the target has none. The same for the same arguments.
  // `local_folder` is Launch::shared, which no other job on this machine has.
  virtual std::string shared_place(const JobSpec& job, const fs::path& local_folder) const = 0;
  // What would be submitted, as YAML. Works offline.
  virtual std::string manifest(const Launch& launch) const = 0;

  // The launch and the observer outlive the attempt, up to release()'s callback.
  virtual void submit(const Launch& launch, Observer& observer) = 0;
  // Takes over an attempt whose owner died at any moment from just before submit(): if it never started, it starts now;
  // if it has ended, its files are collected. It never runs twice.
  virtual void attach(const Launch& launch, Observer& observer) = 0;
  // At any time before on_ended, and perhaps more than once.
  virtual void stop(const Launch& launch, Stop how) = 0;
  // Hands a line of protocol::kRequestsName to one host's runner, in an attempt that has started.
  virtual void instruct(const Launch& launch, int host, const std::string& request) = 0;
  // Where the target `evicts`: has the scheduler take a host away, and with `drain` close its machine until release().
  // `done` is given the refusal, if there is one, and is not called after release().
  virtual void evict(const Launch&, int /*host*/, bool /*drain*/,
                     const std::function<void(const std::string& refusal)>& /*done*/) {}
  // For an attempt that runs: the program that runs `command` on its host 0, with this process's own streams.
  virtual Program enter(const Launch& launch, std::vector<std::string> command, bool on_a_terminal) = 0;
  // Deletes what the attempt created, once its ending is stored. May be called again by a later process.
  virtual void release(const Launch& launch, Released done) = 0;
};

struct Context {
  Loop& loop;
  fs::path home;
  fs::path cache;
};

// One back end serves all jobs of one target.
std::unique_ptr<Backend> make_backend(const TargetSpec& target, const Context& context);

}  // namespace shakedown::backend
