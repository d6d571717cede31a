// Takes the stored jobs of one run to their verdicts: in the order of their needs, within the limits, with retries.
// It starts from whatever the store holds, so resuming a run is the same as starting it.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <set>

#include "engine/attempt.h"
#include "engine/fixtures/job_fixtures.h"
#include "engine/services.h"
#include "engine/stacks.h"
#include "model/stack/prepared.h"

namespace shakedown::engine {

class LeftoverFixtures;
class Run;

// Looks at a job that has passed or failed by its own evidence, before that is final, and calls `done`, now or later.
// It may change job.under_review and the fields below it. After a kill it is called again. Not called for side jobs.
using Reviewer = std::function<void(Run& run, JobRecord& job, Callback done)>;

struct RunSettings {
  std::optional<int> most_jobs;  // at once. Without it local jobs get one core each, and clusters queue the rest.
  std::vector<Reviewer> reviewers;
  std::set<std::string> other_secrets;  // those of jobs outside this run, which its own must not inherit either
};

struct SideJob {
  JobId parent = 0;
  std::string label;
  JobSpec spec;
  Purpose purpose = Purpose::trial;
  GitState git;
  std::vector<std::string> avoid;  // machines
  fs::path shared_from;  // a folder below the home, which is moved to become the job's shared folder; empty: none
  fs::path shared_with;  // or else the folder of a job whose shared folder at the target it goes on with
};

class Run {
 public:
  using JobCallback = std::function<void(const JobRecord&)>;

  // The caller owns the run (Store::add_run or take_over).
  Run(Services& services, RunRecord record, RunSettings settings, RunListener& listener);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  // `idle` is called whenever every job has its verdict and all that was created is released; it may add side jobs.
  void start(Callback idle);
  void cancel(const std::string& reason);
  // For when this process cannot go on: asks all attempts to stop, and stores nothing.
  void abort();
  // For when another owner will go on: stops the builds, and leaves the attempts running.
  void leave() { stacks_.cancel(); }

  // Calls back, later, with the finished job. One with the same parent and label is not run again, even after a kill.
  void run_side_job(SideJob side, JobCallback finished);

  // Keeps the run from being idle while this lives: for work between side jobs that is not a reviewer's.
  [[nodiscard]] Pending hold();

  Services& services() { return services_; }
  RunListener& listener() { return listener_; }
  RunRecord& record() { return record_; }
  bool is_cancelled() const { return !cancel_reason_.empty(); }

 private:
  enum class Stage { blocked, ready, making_fixtures, attempting, between_attempts, reviewing, finished };

  struct Task {
    JobRecord* job = nullptr;
    Stage stage = Stage::blocked;
    size_t unfinished_needs = 0;
    std::vector<size_t> dependents;
    const StackQueue::Entry* stack = nullptr;
    std::vector<std::shared_ptr<Fd>> stacks_in_use;  // until it has finished
    std::unique_ptr<Attempt> attempt;
    std::unique_ptr<JobFixtures> fixtures;  // null if it uses none
    Time ready_since;
    Pending retry;
    std::string cancel_reason;
    std::vector<std::string> avoid;
    std::vector<JobCallback> waiters;
  };

  // run.cpp: which job is where.
  size_t add_task(JobRecord& job);
  void admit(size_t index);
  void pin_stack(Task& task, const PreparedStack& stack);
  void on_stack_prepared(const StackQueue::Entry& entry);
  void advance(size_t index);
  void cancel_task(size_t index, const std::string& reason);
  void look_at_store();
  void review(size_t index, size_t reviewer);
  void finish(size_t index, Verdict verdict, std::string reason = "");
  void settle();

  // run_queue.cpp: which ready job starts next.
  void dispatch();
  bool has_slot(const JobSpec& job) const;
  void note_wait(Task& task, const std::string& why);
  void note_waits_for_capacity(const std::set<size_t>& queue);

  // run_attempts.cpp: the attempts of one job.
  bool claim_attempt(Task& task);
  void open_attempt(size_t index);
  void on_judged(size_t index, JudgedAttempt judged);
  void release_attempt(size_t index);
  void schedule_retry(size_t index);
  backend::Launch launch_of(const Task& task) const;

  // run_fixtures.cpp: what is made before a job and removed after it.
  bool steps_aside(size_t index);
  void look_at_fixtures();
  bool waits_for_holder(size_t index, store::FixtureRow holder);
  void remove_leftover(const store::FixtureRow& row);
  void make_fixtures(size_t index);
  void end_unsubmitted(size_t index, Failure failure);
  bool ends_for_lack_of_fixtures(size_t index);
  void account_for_fixtures(const Task& task, JudgedAttempt& judged) const;
  bool removes_fixtures(size_t index);

  Services& services_;
  store::Store& store_;
  RunRecord record_;
  RunSettings settings_;
  RunListener& listener_;
  StackQueue stacks_;
  Callback idle_;

  std::deque<JobRecord> side_jobs_;
  std::deque<Task> tasks_;
  std::map<JobId, size_t> task_of_job_;
  std::map<std::pair<JobId, std::string>, size_t> task_of_label_;
  std::map<std::string, std::set<size_t>> ready_;           // by target
  std::map<std::string, std::weak_ptr<Fd>> stacks_in_use_;  // by lock
  std::set<std::string> secrets_;
  std::set<size_t> waiting_for_fixtures_;                         // ready, and in no target's line
  std::map<JobId, std::shared_ptr<LeftoverFixtures>> leftovers_;  // that are being removed
  std::map<JobId, std::string> unremoved_;                        // why that failed
  std::deque<size_t> to_advance_;
  size_t unfinished_ = 0;
  int attempts_open_ = 0;
  int local_attempts_open_ = 0;
  int callbacks_due_ = 0;
  std::string cancel_reason_;
  std::shared_ptr<Run*> alive_ = std::make_shared<Run*>(this);
  bool settling_ = false;
  Pending next_look_;
};

}  // namespace shakedown::engine
