// `shakedown shell`: a job that only holds another job's machines, stack and variables, and a shell inside it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "app/session.h"
#include "base/loop.h"

namespace shakedown::app {

struct ShellRequest {
  JobId job = 0;
  bool here = false;    // on this machine, whatever the job's target
  std::string role;     // empty: the one that failed, or else the leading one
  std::string command;  // empty: the shell reads standard input
};

class JobShell {
 public:
  // Rejects a job that cannot be run again.
  JobShell(Session& session, ShellRequest request);

  // While this run is driven, the shell opens once the job's `setup` is done, and its end cancels the run.
  OpenRun open();
  // Nothing if it never opened.
  std::optional<int> status() const { return status_; }

 private:
  JobSpec holder_for(JobRecord job);
  void enter_when_ready();

  Session& session_;
  ShellRequest request_;
  std::optional<TempFolder> checkout_;
  JobId holder_ = 0;
  Pending next_look_;
  std::optional<int> status_;
};

}  // namespace shakedown::app
