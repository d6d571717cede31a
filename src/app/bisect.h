// Searches for the change that made a job fail or regress.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "app/session.h"
#include "model/bisection.h"
#include "model/requests.h"

namespace shakedown::app {

// Takes "20" as trials, and "6h" or "90m" as hosts' time.
void set_budget(BisectRequest& request, const std::string& budget);

class Search {
 public:
  // Rejects jobs that cannot be searched. Stores nothing.
  Search(Session& session, const BisectRequest& request);

  // For a Driver: the run of an earlier search between the same jobs, or else a new one. Nothing if they do not differ.
  std::optional<OpenRun> open();
  // What is known so far.
  BisectionAnswer answer() const;
  // For a request with `only`: whether that one trial was bad.
  bool looks_bad() const;

 private:
  std::shared_ptr<engine::Bisection> bisection_;
};

// Keeps the answer beside those of the job's earlier searches.
void record_bisection(store::Store& store, std::optional<RunId> run, const BisectionAnswer& answer, bool ended);
// Adds the note to a job's notes on its history, in place of the advice to bisect, and stores it.
void note_bisection(store::Store& store, JobRecord& job, const std::string& note);

// One search, made by `search`, for each set of the run's jobs that broke in the same way after the same changes. Adds
// the answers to the jobs' notes and the run's reports.
using Searcher = std::function<std::optional<BisectionAnswer>(const BisectRequest&)>;
std::map<JobId, BisectionAnswer> bisect_broken_jobs(store::Store& store, RunRecord& run, const Searcher& search);

}  // namespace shakedown::app
