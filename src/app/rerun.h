// A new run of jobs that have run before, from their stored specifications: the same commands on the same stacks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/session.h"
#include "model/requests.h"

namespace shakedown::app {

struct RerunRequest {
  RunId run = 0;
  std::optional<JobId> job;  // otherwise the run's jobs that ended and are not green
  bool all = false;          // or else all of them
};

// What a new run would do, to be shown before it starts.
struct RunPreview {
  struct Job {
    std::string name;
    bool needed = false;  // it runs only because another job needs it
    std::string why_not;  // it does not count for the main branch; empty if it does
  };
  GitState git;
  std::vector<Job> jobs;
  std::vector<Job> left_out;  // of those that were asked for; `why_not` says why they do not run
};

// What the jobs need runs again too, unless it passed and its output is still there. Each job enters the history only
// if it did before and its result cannot pass for that of newer code. Rejects a side job, and the jobs of a bisection,
// a comparison or a pull request. Of `run`, the options and `stored` are used.
OpenRun rerun(Session& session, const RerunRequest& request, const NewRun& run);
RunPreview preview_rerun(store::Store& store, const RerunRequest& request);

// Rejects a job that the server must not run again for whoever asks: a side job, or a pull request's.
void require_repeatable(store::Store& store, const JobRecord& job);

// A pull request's code runs only through its gate, since a trial could give it another job's secrets or target; a
// script that came from another machine never runs.
void refuse_foreign_code(const RunRecord& run);

}  // namespace shakedown::app
