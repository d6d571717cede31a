// What a server and its parts pass between them: the suite in force, and runs that are started for it to carry on.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "app/session.h"
#include "model/requests.h"
#include "suite/plan.h"

namespace shakedown::app {

// The last suite that loaded.
struct SuiteInForce {
  suite::Plan plan;  // all its jobs; its file is in a checkout of `git.commit`, unless no branch is followed
  GitState git;
  Purpose purpose = Purpose::main;
  std::map<std::string, std::string> vars;  // from --var
  std::set<std::string> secrets;            // all that its jobs name
};

// Called on a worker thread, with a session of its own, so it may block: fetch, check out, plan. It passes `run`, with
// its own additions, to start_run or rerun; a `stored` of its own must call the one that is there.
using CreateRun = std::function<OpenRun(Session& session, NewRun run)>;

struct Started {
  std::optional<RunId> run;
  std::string error;       // if there is no run
  bool bad_input = false;  // the error is the suite's or the request's, not the machine's
};
using OnStarted = std::function<void(const Started&)>;

}  // namespace shakedown::app
