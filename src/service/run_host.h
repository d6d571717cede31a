// Carries out any number of runs and bisections on one loop, and takes them up again after a restart or a fault.
#pragma once

#include <list>

#include "engine/bisect/bisection.h"
#include "service/context.h"

namespace shakedown::service {

class RunHost final : public Runs {
 public:
  // `secrets` names all of the suite's, which are in this process's environment.
  RunHost(Loop& loop, store::Store& store, std::optional<int> most_jobs,
          std::function<std::set<std::string>()> secrets);
  ~RunHost() override;

  void start(CreateRun create, OnStarted done) override;
  void cancel(RunId run, JobId job, const std::string& reason) override;
  void on_ended(Listener listener) override { listeners_.push_back(std::move(listener)); }
  // The answer goes to the bad job. Where nothing differs, there is neither a run nor an error.
  void bisect(const engine::BisectRequest& request, OnStarted done);

  // Re-attaches to the served runs that have no owner, and announces those that have ended; now, and that often.
  void tend(Duration gap);
  // Before the process ends. The jobs keep running.
  void leave();

 private:
  struct Hosted;
  using Open = std::function<std::optional<engine::OwnedRun>(Hosted&)>;

  Hosted& host(Open open, OnStarted done);
  Hosted* find(RunId run);
  void attach(RunId run);
  void drive(Hosted& hosted, engine::OwnedRun owned);
  void on_idle(Hosted& hosted);
  void on_failure(Hosted& hosted, const std::exception& error);
  void close(Hosted& hosted);
  void announce(const RunRecord& run);

  Loop& loop_;
  store::Store& store_;
  std::optional<int> most_jobs_;
  std::function<std::set<std::string>()> secrets_;
  std::vector<Listener> listeners_;
  std::list<Hosted> hosted_;
  Pending next_tending_;
};

}  // namespace shakedown::service
