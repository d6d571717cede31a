// The home folder: an SQLite database, and a folder for each run and job.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "model/records.h"

namespace shakedown::store {

class Database;
class Query;

// A run, and the lock that makes this process its owner.
struct OwnedRun {
  RunRecord record;
  Fd lock;
};

// For counting jobs: the verdict, or "unfinished", or "undecided" for a pass that is not green.
std::string_view verdict_word(std::optional<Verdict> verdict, std::optional<Sameness> comparison);

// For one thread at a time. Any number of processes may use one home.
class Store {
 public:
  // Creates the home if need be.
  explicit Store(const fs::path& home);
  ~Store();
  // The folder alone, hidden from git.
  static void make_home(const fs::path& home);
  static bool exists(const fs::path& home);
  // Rejects a home that has no store.
  static std::unique_ptr<Store> open_existing(const fs::path& home);

  const fs::path& home() const { return home_; }

  // All of `work` or none. It takes the write lock first, so what it reads stays true. May be nested.
  void transaction(const std::function<void()>& work);

  // Sets the run's id, home and folder, and returns its lock: whoever holds that owns the run.
  Fd add_run(RunRecord& run);
  // No descriptor if another process owns the run.
  Fd take_over(RunId run);
  bool is_owned(RunId run) const;
  void save_options(const RunRecord& run);
  void end_run(RunId run, Time time);
  // Takes back its end, and the requests to cancel it.
  void reopen_run(RunId run);
  // Oldest first, without their jobs.
  std::vector<RunRecord> list_runs();
  std::vector<RunTally> tally_runs();
  // With all but its side jobs. These two reject an id that the store does not have.
  RunRecord load_run(RunId id, bool with_jobs = true);
  JobRecord load_job(JobId id);
  std::vector<JobRecord> load_side_jobs(RunId run);
  std::optional<RunId> latest_run();
  // The finished jobs of a series (canonical_name) before this id, newest first; no side jobs.
  std::vector<JobId> earlier_jobs(const std::string& series, JobId before, size_t most);
  // Those that passed or failed, the latest first.
  std::vector<JobId> side_jobs_with_variable(const std::string& series, const std::string& name,
                                             const std::string& value);

  // The runs in which the series has a job after this one: those on the main branch, or else those with no verdict yet.
  std::vector<RunId> later_main_runs(const std::string& series, JobId after);
  std::vector<RunId> later_unfinished_runs(const std::string& series, JobId after);
  // The id that the next job gets; it holds within a transaction.
  JobId next_job_id();
  fs::path job_folder(RunId run, JobId job) const;
  // Sets the job's id and folder.
  void add_job(JobRecord& job);
  void save_spec(const JobRecord& job);
  void save_reason(const JobRecord& job);
  // All from the verdict down, but for the attempts. Makes the job share its packages with others that have the same.
  void save_result(JobRecord& job);
  void save_attempt(const JobRecord& job, const AttemptRecord& attempt);

  // Hosts of this target that runs with a living owner have claimed.
  int hosts_in_use(const std::string& target);
  // The targets of the attempts that were never released.
  std::vector<TargetSpec> targets_with_leftovers();
  // Job 0 stands for the whole run. The first reason is kept, and becomes that of the jobs.
  void request_cancel(RunId run, JobId job, const std::string& reason = "");
  std::string cancel_reason(RunId run, JobId job);
  std::vector<JobId> cancel_requests(RunId run);

 private:
  friend Database& database_of(Store& store) { return *store.database_; }

  fs::path run_folder(RunId run) const;
  std::vector<RunRecord> read_runs(Query rows) const;
  std::vector<JobRecord> read_jobs(Query rows);
  int64_t save_packages(std::shared_ptr<const Packages>& packages);
  std::shared_ptr<const Packages> load_packages(int64_t id);

  fs::path home_;
  std::unique_ptr<Database> database_;
  std::map<int64_t, std::shared_ptr<const Packages>> package_sets_;
};

}  // namespace shakedown::store
