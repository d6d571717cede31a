// What the parts of the service see of it. All is for the event loop's thread, unless it says otherwise.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/loop.h"
#include "engine/new_run.h"
#include "service/http/router.h"

namespace shakedown::service {

// The last suite that loaded.
struct SuiteInForce {
  suite::Plan plan;  // all its jobs; its file is in a checkout of `git.commit`, unless no branch is followed
  GitState git;
  Purpose purpose = Purpose::main;
  std::map<std::string, std::string> vars;  // from --var
  std::set<std::string> secrets;            // all that its jobs name
  std::vector<TargetSpec> targets;          // all that they run on
};

// Called on a worker thread, with services of its own, so it may block: fetch, check out, plan. It passes `run`, with
// its own additions, to create_run or create_run_against; a `stored` of its own must call the one that is there.
using CreateRun = std::function<engine::OwnedRun(engine::Services& services, engine::NewRun run)>;

struct Started {
  std::optional<RunId> run;
  std::string error;       // if there is no run
  bool bad_input = false;  // the error is the suite's or the request's, not the machine's
};

class Runs {
 public:
  using OnStarted = std::function<void(const Started&)>;
  using Listener = std::function<void(const RunRecord&)>;

  virtual ~Runs() = default;

  // Calls back later. The run is carried on across restarts.
  virtual void start(CreateRun create, OnStarted done) = 0;
  // Job 0 stands for the whole run. Returns at once; the run ends soon after.
  virtual void cancel(RunId run, JobId job, const std::string& reason) = 0;
  // Once for each served run, with its jobs, even if it ended while the server was down. The listeners and the note
  // that they were told share one transaction of Context::store, so write there what must be done. Add them at start.
  virtual void on_ended(Listener listener) = 0;
};

// Checkouts of single commits of the suite's repository. Any thread may call these; they block.
class Checkouts {
 public:
  virtual ~Checkouts() = default;

  // The top folder of the user's clone, where commits are fetched to; empty outside git.
  virtual const fs::path& repository() const = 0;
  // The suite file in a checkout of that commit, which stays as long as the files of a run that uses it.
  virtual fs::path suite_at(const std::string& commit) = 0;
};

struct Context {
  Loop& loop;           // an exception from a callback is logged, and the service goes on
  store::Store& store;  // the loop's own
  http::Router& router;
  Runs& runs;
  Checkouts& checkouts;
  // Null while no suite has loaded.
  std::function<std::shared_ptr<const SuiteInForce>()> suite;
  // Looks at the branch now, as after a push.
  Callback refresh_suite;
  std::vector<Callback> on_new_suite;  // called when another suite comes into force, the first one too
  fs::path source;                     // the suite file that `serve` was given
  std::string url;                     // where people reach the dashboard, with no slash at the end
};

}  // namespace shakedown::service
