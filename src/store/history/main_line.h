// Where a job stands on the main branch: how far its commit is behind, and what has run since.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/store.h"

namespace shakedown::store {

// The newest first; none if what is served is not the main branch.
void save_main_commits(Store& store, const std::vector<std::string>& commits);
// Empty if it is not known, as in a home that was never served.
std::string newest_main_commit(Store& store);
std::optional<int> commits_behind(Store& store, const std::string& commit);

// For a job that is about to be stored: makes it `outdated` if its series has run at a newer commit, since its result
// would pass for the branch's latest. A job that was lost, skipped or cancelled found nothing, and keeps none out.
void keep_out_if_superseded(Store& store, JobRecord& job, const std::string& commit);

// For a stored job that has no verdict yet. Its provenance is saved too.
void keep_out(Store& store, JobRecord& job, Purpose purpose, std::string note);

// If this job passed: the latest after it that did not count, and at the same commit broke or measured a regression
// that was never settled. It puts the pass in doubt, wherever that is shown. If this job's regression was accepted: the
// latest such job that failed.
std::optional<JobId> failed_rerun_after(Store& store, JobId pass);

// Back through reruns of reruns; the run itself if it is none.
RunId original_run(Store& store, RunId run);
// Whether a job of the main branch, from this id on, has passed, failed or regressed.
bool has_finding_from(Store& store, const std::string& series, JobId first);
// The series' jobs of the main branch that did so in earlier runs than this, newest first.
std::vector<JobId> main_jobs_before(Store& store, const std::string& series, RunId run, size_t most);

}  // namespace shakedown::store
