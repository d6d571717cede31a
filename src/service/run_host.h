// Carries out any number of runs and bisections on one loop, and takes them up again after a restart or a fault.
#pragma once

#include <list>

#include "app/served.h"

namespace shakedown::service {

class RunHost {
 public:
  using Listener = std::function<void(const RunRecord&)>;

  // `secrets` names all of the suite's, which are in this process's environment. `ended` is told once of each served
  // run, with its jobs, even if it ended while the server was down. That and the note that it was told share one
  // transaction of `store`.
  RunHost(Loop& loop, store::Store& store, std::optional<int> most_jobs, std::function<std::set<std::string>()> secrets,
          Listener ended);
  ~RunHost();

  // Calls back later. The run is carried on across restarts.
  void start(app::CreateRun create, app::OnStarted done);
  // Job 0 stands for the whole run. Returns at once; the run ends soon after.
  void cancel(RunId run, JobId job, const std::string& reason);
  // The answer goes to the bad job. Where nothing differs, there is neither a run nor an error.
  void bisect(const BisectRequest& request, app::OnStarted done);

  // Re-attaches to the served runs that have no owner, and announces those that have ended; now, and that often.
  void tend(Duration gap);
  // Before the process ends. The jobs keep running.
  void leave();

 private:
  struct Hosted;
  using Open = std::function<std::optional<app::OpenRun>(Hosted&)>;

  Hosted& host(Open open, app::OnStarted done);
  Hosted* find(RunId run);
  void attach(RunId run);
  void drive(Hosted& hosted, app::OpenRun owned);

  void on_failure(Hosted& hosted, const std::exception& error);
  void close(Hosted& hosted);
  void announce(const RunRecord& run);

  Loop& loop_;
  store::Store& store_;
  std::optional<int> most_jobs_;
  std::function<std::set<std::string>()> secrets_;
  Listener ended_;
  std::list<Hosted> hosted_;
  Pending next_tending_;
};

}  // namespace shakedown::service
