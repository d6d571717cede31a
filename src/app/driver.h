// Takes an open run to its end, for a command and for the server alike: its jobs, then its search if it is a bisection,
// then its locks' promotion, its images' tags, its reports and the record of its end.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <set>
#include <string>

#include "app/session.h"
#include "model/comparison/comparison.h"

namespace shakedown::engine {
class Run;
}

namespace shakedown::app {

struct DriverOptions {
  std::set<std::string> other_secrets;  // those of jobs outside this run, which its own must not inherit either
  // Told of each comparison, once diff.html and diff.md are in the job's folder.
  std::function<void(const JobRecord&, const Comparison&)> compared;
  Callback searched;  // once a bisection's search is over, and before its end is stored
};

// For the loop's thread. The run's lock goes with it.
class Driver {
 public:
  Driver(Session& session, OpenRun run, RunListener& listener, DriverOptions options = {});
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  // Calls back once, when the run's end is stored.
  void start(Callback ended);
  // Once all jobs have their verdicts, it only stops the tags that have not yet moved.
  void cancel(const std::string& reason);
  // For when this process cannot go on: asks all attempts to stop, and stores nothing.
  void abort();
  // For when another owner will go on: stops the builds, and leaves the attempts running.
  void leave();
  // For bad input between a bisection's trials, such as a commit that git does not have, which would come again: ends
  // the run. Returns false, and does nothing, for another kind of run or while a trial is unfinished.
  bool give_up_search();

  RunRecord& record();

 private:
  void on_idle(const Callback& ended);
  void record_search(bool ended);
  void finish(const Callback& ended);

  Session& session_;
  OpenRun open_;
  Callback searched_;
  std::unique_ptr<engine::Run> run_;
  enum class Stage { jobs, searching, ending } stage_ = Stage::jobs;
  std::atomic<bool> stopping_ = false;
  bool left_ = false;  // to another owner, who publishes what is still owed
};

}  // namespace shakedown::app
