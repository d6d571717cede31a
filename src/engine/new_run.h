// Turns a plan into a stored run, or takes over one that was cut off.
#pragma once

#include <map>
#include <optional>

#include "engine/services.h"
#include "suite/plan.h"

namespace shakedown::engine {

using store::OwnedRun;

struct NewRun {
  std::map<std::string, std::string> vars;
  RunOptions options;
  bool reuse_needs = false;  // a needed job that passed when it last ran is not run again, if its output is still there
  std::optional<Purpose> purpose;  // otherwise git decides
  // Changes each job's specification before it is stored.
  std::function<void(JobSpec&)> adjust;
  std::optional<GitState> git;  // otherwise that of the suite's folder
  // Called in the transaction that stores the run, for what must be recorded with it or not at all.
  std::function<void(store::Store&, const RunRecord&)> stored;
};

// Blocks. Rejects a plan that cannot run, before anything is stored.
OwnedRun create_run(Services& services, const suite::Plan& plan, const NewRun& request);

// What the first attempt of a planned job would submit, with made-up ids. Needs no store and no network.
std::string preview_manifest(Services& services, const suite::Plan& plan, size_t index);

// Nothing if another process owns the run.
std::optional<OwnedRun> take_over_run(Services& services, RunId id);
// Rejects a run whose unfinished jobs cannot go on from here, as when a secret is not set.
void check_unfinished_jobs(Services& services, const RunRecord& run);

}  // namespace shakedown::engine
