// Keeps the newest suite that loads in force, and records what is wrong with one that does not.
#pragma once

#include "app/served.h"
#include "service/repository.h"
#include "store/serving/schedules.h"

namespace shakedown::service {

struct SuiteSource {
  fs::path file;
  std::map<std::string, std::string> vars;
  std::optional<Branch> branch;  // none: the files as they stand
};

class SuiteKeeper {
 public:
  SuiteKeeper(Loop& loop, store::Store& store, Repository& repository, SuiteSource source, Callback changed);

  // Blocks. Rejects a broken suite, unless this home has served it before: there may be runs to carry on.
  void load();
  // Calls back after a look that began no earlier than this call, whatever that found.
  void refresh(Callback done = nullptr);
  // Cuts a fetch short.
  void leave() { leaving_ = true; }

  const SuiteSource& source() const { return source_; }
  // Null if none has loaded.
  const std::shared_ptr<const app::SuiteInForce>& in_force() const { return in_force_; }
  // Why the suite in force may not be the newest; empty if it is.
  const std::string& problem() const { return record_.problem; }

  // Starts some jobs of a suite that is or was in force. Blocks, and is safe from any thread.
  app::OpenRun start(app::Session& session, const app::SuiteInForce& suite, const suite::PlanOptions& options,
                     NewRun run) const;

 private:
  struct Look {
    std::shared_ptr<const app::SuiteInForce> suite;  // null: no newer one has loaded
    std::string problem;
    std::string problem_commit;
    std::optional<std::vector<std::string>> main_commits;  // none: nothing new was seen
  };

  Look look(bool fetch, const std::string& commit_in_force) const;
  std::shared_ptr<const app::SuiteInForce> read(const std::string& commit) const;
  void take(const Look& found);
  void explain_what_is_served() const;

  Loop& loop_;
  store::Store& store_;
  Repository& repository_;
  const SuiteSource source_;
  Callback changed_;
  std::shared_ptr<const app::SuiteInForce> in_force_;
  store::SuiteRecord record_;
  bool looking_ = false;
  std::vector<Callback> waiting_;  // for the next look
  std::atomic<bool> leaving_ = false;
};

}  // namespace shakedown::service
