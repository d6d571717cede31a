// Searches the differences between two stored jobs for the cause, with trials as the side jobs of a run of its own.
#pragma once

#include "engine/bisect/checkout.h"
#include "engine/bisect/criterion.h"
#include "engine/bisect/journal.h"
#include "engine/new_run.h"
#include "engine/run.h"
#include "model/bisection.h"

namespace shakedown::engine {

class Bisection {
 public:
  // Rejects jobs that cannot be searched. Stores nothing.
  Bisection(Services& services, BisectRequest request);

  bool has_work() const { return !differences_.levers().empty() || !request_.only.empty(); }
  // The run of an earlier search between the same jobs, or else a new one.
  store::OwnedRun open_run();
  // Keeps the run busy until the search is over. This must outlive the run. `progressed` is called before each of its
  // trials.
  void start(Run& run, Callback progressed);
  // Keeps what a later search needs, and removes the rest.
  void close();

  BisectionAnswer answer() const;
  // With `only`: whether that one trial was bad.
  bool looks_bad() const { return !trials_.empty() && criterion_.looks_bad(trials_.back()); }

 private:
  void load_trials();
  void add_trial(const JobRecord& job, const judge::bisect::Mix& mix);
  judge::bisect::Problem problem() const;
  void go_on(Run& run);
  void list_waypoints(Run& run, size_t lever);
  void run_trial(Run& run, const judge::bisect::Mix& mix);
  judge::bisect::Mix requested_mix();

  std::vector<Setting> settings_of(const judge::bisect::Mix& mix) const;
  std::vector<std::string> names_of(const judge::bisect::Mix& mix) const;
  NamedCulprit name_culprit(const judge::bisect::Explanation::Culprit& culprit) const;

  Services& services_;
  BisectRequest request_;
  Differences differences_;
  Criterion criterion_;
  RunId run_id_ = 0;
  fs::path folder_;
  std::optional<TrialSources> sources_;
  std::optional<judge::bisect::Mix> only_;
  Journal journal_;
  size_t started_ = 0;  // trials, with the cancelled ones
  std::vector<judge::bisect::Trial> trials_;
  std::vector<JobId> trial_jobs_;
  Callback progressed_;
  bool over_ = false;
};

}  // namespace shakedown::engine
