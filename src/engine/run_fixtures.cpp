// The fixtures of a Run's jobs: waited for, made within a job's first attempt, and removed before its review.
#include <fmt/core.h>

#include <algorithm>

#include "backend/failures.h"
#include "engine/fixtures/leftovers.h"
#include "engine/run.h"
#include "protocol/recorded.h"

namespace shakedown::engine {

// A job that waits for a fixture leaves its target's line, or it could hold up the retry of the job that it waits for.
bool Run::steps_aside(size_t index) {
  const Task& task = tasks_[index];
  if (!task.fixtures || task.fixtures->are_held() || holder_among(load_fixtures(store_), *task.job) == nullptr)
    return false;
  waiting_for_fixtures_.insert(index);
  return true;
}

void Run::look_at_fixtures() {
  if (waiting_for_fixtures_.empty()) return;
  const std::vector<store::FixtureRow> rows = load_fixtures(store_);
  std::set<std::pair<std::string, std::string>> offered;
  std::erase_if(waiting_for_fixtures_, [&](size_t index) {
    const Task& task = tasks_[index];
    if (task.stage != Stage::ready) return true;
    if (const store::FixtureRow* holder = holder_among(rows, *task.job)) return !waits_for_holder(index, *holder);
    const std::vector<FixtureSpec>& wanted = task.job->spec.work.fixtures;
    // One at a time, since all the others would only step aside again.
    const auto is_offered = [&](const FixtureSpec& each) { return offered.contains({each.name, each.per}); };
    if (std::ranges::any_of(wanted, is_offered)) return false;
    for (const FixtureSpec& each : wanted) {
      if (each.exclusive) offered.emplace(each.name, each.per);
    }
    note_wait(tasks_[index], "");
    ready_[task.job->spec.where.target.name].insert(index);
    return true;
  });
}

// Returns false if the job has given up.
bool Run::waits_for_holder(size_t index, store::FixtureRow holder) {
  Task& task = tasks_[index];
  // A job that has failed to remove it may be waiting for this one, as its side job.
  if (const auto own = task_of_job_.find(holder.job); own != task_of_job_.end()) {
    const auto& its = tasks_[own->second].fixtures;
    holder.job_has_finished |= its && !its->are_held() && !its->are_being_removed();
  }
  const auto give_up = [&](std::string hint, std::string text) {
    note_wait(task, "");
    task.job->failure = backend::failure_here(Cause::fixture, std::move(hint), std::move(text));
    task.job->under_review = Verdict::infra;
    review(index, 0);
    return false;
  };
  const std::string held =
      fmt::format("the exclusive fixture \"{}\" is held by job {} of run {}", holder.name, holder.job, holder.run);
  if (const auto tried = unremoved_.find(holder.job); tried != unremoved_.end() && !holder.problem.empty())
    return give_up("The job was not started, since an earlier job's fixture is in its way. " + tried->second, held);
  if (!is_left_over(store_, holder)) {
    note_wait(task, held);
  } else if (holder.job_has_finished || !may_still_run(store_, store_.load_job(holder.job))) {
    note_wait(task, held + ", which left it behind; it is being removed");
    remove_leftover(holder);
  } else {
    const std::string why =
        fmt::format("{}, which was cut off; `shakedown run --resume`, `shakedown cancel {}` or `shakedown gc` frees it",
                    held, holder.run);
    const auto limit = task.job->spec.where.queue_timeout;
    if (limit && services_.loop.now() - task.ready_since > *limit)
      return give_up("A fixture did not come free within the job's `queue_timeout`.", why);
    note_wait(task, why);
  }
  return true;
}

void Run::remove_leftover(const store::FixtureRow& row) {
  if (leftovers_.contains(row.job)) return;
  std::shared_ptr<LeftoverFixtures> leftover = LeftoverFixtures::take(store_, row);
  if (!leftover || may_still_run(store_, leftover->job())) return;
  listener_.on_note(fmt::format("removing the fixtures that job {} left behind", row.job));
  leftovers_[row.job] = leftover;
  leftover->remove(services_.loop, store_, secrets_,
                   [this, job = row.job, busy = hold()](const std::optional<Failure>& failure) {
                     if (failure) unremoved_[job] = failure->hint;
                     leftovers_.erase(job);
                   });
}

// The attempt is claimed already, so that nothing is made for a job that has no room to run.
void Run::make_fixtures(size_t index) {
  Task& task = tasks_[index];
  const int here = task.job->spec.where.target.can().runs_here ? 1 : 0;
  task.stage = Stage::making_fixtures;
  ++attempts_open_;
  local_attempts_open_ += here;
  const auto begins = [this, &task](const std::string& name) {
    note_wait(task, fmt::format("making the fixture \"{}\"", name));
  };
  task.fixtures->make(begins, [this, index, &task, here](std::optional<Failure> failure) {
    note_wait(task, "");
    --attempts_open_;
    local_attempts_open_ -= here;
    // `queue_timeout` is for the target's queue.
    AttemptRecord& attempt = task.job->attempts.back();
    task.job->queued += services_.loop.now() - attempt.submitted;
    attempt.submitted = services_.loop.now();
    store_.save_attempt(*task.job, attempt);
    open_attempt(index);
    if (!failure && !task.cancel_reason.empty()) failure = {.cause = Cause::fixture};
    failure ? end_unsubmitted(index, std::move(*failure)) : task.attempt->submit();
  });
}

void Run::end_unsubmitted(size_t index, Failure failure) {
  on_judged(index, {.failure = std::move(failure), .provenance = tasks_[index].job->provenance});
}

// For an open attempt of an earlier owner. Attaching would start it, without its fixtures.
bool Run::ends_for_lack_of_fixtures(size_t index) {
  const Task& task = tasks_[index];
  if (!task.fixtures || task.fixtures->are_made() || task.job->attempts.back().started) return false;
  end_unsubmitted(index, cut_off_from_fixtures("cut off while its fixtures were being made"));
  return true;
}

void Run::account_for_fixtures(const Task& task, JudgedAttempt& judged) const {
  if (!task.fixtures) return;
  const std::optional<Failure>& stored = task.job->attempts.back().failure;
  if (stored && was_cut_off_from_fixtures(*stored)) judged.failure = stored;
  // Names and addresses are new each time, and would be listed as what has changed.
  for (const auto& handed : task.fixtures->handed()) {
    const auto starts = [&](std::string_view prefix) { return handed.first.starts_with(prefix); };
    if (std::ranges::none_of(protocol::kRecordedPrefixes, starts)) judged.provenance.env.erase(handed.first);
  }
}

// For a job with no open attempt. Whole fixtures last from one attempt to the next, which may need what they hold.
bool Run::removes_fixtures(size_t index) {
  Task& task = tasks_[index];
  if (!task.fixtures) return false;
  if (task.fixtures->are_being_removed()) return true;
  const bool goes_on = !task.job->under_review && task.cancel_reason.empty();
  if (!task.fixtures->are_held() || (goes_on && task.fixtures->are_made())) return false;
  if (!task.cancel_reason.empty()) listener_.on_note("removing the fixtures of " + task.job->spec.name);
  task.fixtures->remove([this, index, &task](std::optional<Failure> failure) {
    JobRecord& job = *task.job;
    if (failure) {
      listener_.on_note("warning: " + failure->hint);
      // The job's own failure says more, unless the run would pass with it.
      const bool is_cancelled =
          job.under_review == Verdict::cancelled || (!job.under_review && !task.cancel_reason.empty());
      if (is_cancelled ||
          (job.failure && std::ranges::count(job.spec.checks.may_fail, name_of(job.failure->cause)) == 0)) {
        job.warnings.push_back(failure->hint);
      } else {
        job.failure = std::move(failure);
        job.under_review = Verdict::infra;
      }
      if (!is_cancelled && !job.under_review) job.under_review = Verdict::infra;
      store_.save_result(job);
    }
    to_advance_.push_back(index);
    settle();
  });
  return true;
}

}  // namespace shakedown::engine
