// The attempts of one job of a Run: recorded, submitted, judged, released, and perhaps retried.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/hash.h"
#include "engine/attempt_files.h"
#include "engine/launch.h"
#include "engine/run.h"
#include "store/history/digests.h"

namespace shakedown::engine {
namespace {

size_t attempts_that_count(const JobRecord& job) {
  return std::ranges::count_if(job.attempts, [](const AttemptRecord& each) {
    return !each.failure ||
           !(was_cut_by_a_move(*each.failure) || was_cut_off_from_fixtures(*each.failure) || is_planned(*each.failure));
  });
}

bool deserves_retry(const JobRecord& job) {
  const auto& failure = job.attempts.back().failure;
  if (!failure || failure->blame() != Blame::infra || is_file_trouble(*failure)) return false;
  return std::cmp_less_equal(attempts_that_count(job), job.spec.checks.retries);
}

void take_findings(JobRecord& job, JudgedAttempt judged) {
  job.failure = std::move(judged.failure);
  job.ran = judged.ran;
  if (judged.interruptions) job.interruptions = std::move(*judged.interruptions);
  job.metrics = std::move(judged.metrics);
  job.test_cases = std::move(judged.test_cases);
  job.provenance = std::move(judged.provenance);
  job.coverage = judged.coverage;
  job.goodput = std::move(judged.goodput);
  job.new_lines = std::move(judged.logs.new_lines);
  job.doubts = std::move(judged.doubts);
  job.warnings = std::move(judged.warnings);
}

}  // namespace

// Record, then act: the row is the claim on the target's capacity, and names what a later owner must look for.
bool Run::claim_attempt(Task& task) {
  JobRecord& job = *task.job;
  const TargetSpec& target = job.spec.where.target;
  bool claimed = false;
  store_.transaction([&] {
    const int in_use = target.capacity ? store_.hosts_in_use(target.name) : 0;
    claimed = in_use == 0 || in_use + job.spec.where.total_hosts() <= *target.capacity;
    claimed = claimed && (!task.fixtures || task.fixtures->claim());
    if (!claimed) return;
    const int number = static_cast<int>(job.attempts.size()) + 1;
    job.attempts.push_back({.number = number,
                            .resource = fmt::format("sd-{}-{}-{}", job.id, number, random_hex(8)),
                            .submitted = services_.loop.now()});
    store_.save_attempt(job, job.attempts.back());
  });
  if (claimed) job.queued += job.attempts.back().submitted - task.ready_since;
  return claimed;
}

backend::Launch Run::launch_of(const Task& task) const {
  const JobRecord& job = *task.job;
  backend::Launch launch = stored_launch(job);
  launch.avoid = task.avoid;
  if (task.fixtures) {
    for (const auto& [name, value] : task.fixtures->handed()) {
      launch.job.work.env[name] = value;
      for (Role& role : launch.job.roles) role.env.erase(name);
    }
  }
  for (const AttemptRecord& earlier : job.attempts) {
    const auto host = earlier.failure && !is_planned(*earlier.failure) ? earlier.failure->host : std::nullopt;
    if (host && *host < std::ssize(earlier.machines)) launch.avoid.push_back(earlier.machines[*host]);
  }
  std::ranges::copy_if(secrets_, std::back_inserter(launch.hidden_secrets),
                       [&](const std::string& name) { return std::ranges::count(job.spec.work.secrets, name) == 0; });
  return launch;
}

void Run::open_attempt(size_t index) {
  Task& task = tasks_[index];
  JobRecord& job = *task.job;
  AttemptRecord& record = job.attempts.back();
  ++attempts_open_;
  local_attempts_open_ += job.spec.where.target.can().runs_here ? 1 : 0;
  Attempt::Events events{.changed = [this, &job, &record] { store_.save_attempt(job, record); },
                         .progressed =
                             [this, &job](const JobProgress& progress) {
                               if (job.label.empty()) listener_.on_progress(job, progress);
                             },
                         .waits = [this, &task](const std::string& why) { note_wait(task, why); },
                         .judged = [this, index](JudgedAttempt judged) { on_judged(index, std::move(judged)); }};
  task.attempt = std::make_unique<Attempt>(services_.loop, services_.backend_for(job.spec.where.target),
                                           launch_of(task), record, job.interruptions, job.provenance.git,
                                           store::last_good_digest(store_, job), std::move(events));
  if (!record.ended) task.stage = Stage::attempting;
}

void Run::on_judged(size_t index, JudgedAttempt judged) {
  Task& task = tasks_[index];
  JobRecord& job = *task.job;
  AttemptRecord& attempt = job.attempts.back();
  const Time now = services_.loop.now();
  // The hosts' clocks may be off.
  attempt.ended = std::max(std::min(judged.ended.value_or(now), now), attempt.started.value_or(attempt.submitted));
  job.queued += attempt.started.value_or(*attempt.ended) - attempt.submitted;
  account_for_fixtures(task, judged);
  const TemplateDigest digest = std::move(judged.logs.digest);
  take_findings(job, std::move(judged));
  if (task.stack != nullptr && task.stack->result) {
    std::ranges::copy(task.stack->result->warnings, std::back_inserter(job.warnings));
  }
  const bool cancelled = job.failure && (task.attempt->was_cancelled() ||
                                         (job.failure->cause == Cause::fixture && !task.cancel_reason.empty()));
  attempt.failure = cancelled ? std::nullopt : job.failure;
  if (cancelled) {
    job.under_review = Verdict::cancelled;
    job.reason = task.cancel_reason;
  } else if (!deserves_retry(job)) {
    job.under_review = !job.failure                           ? Verdict::passed
                       : job.failure->blame() == Blame::infra ? Verdict::infra
                                                              : Verdict::failed;
  }
  task.stage = Stage::blocked;
  store_.transaction([&] {
    store_.save_attempt(job, attempt);
    if (!job.failure && job.purpose == Purpose::main) store::save_digest(store_, job.id, digest);
    if (job.under_review && settings_.reviewers.empty()) return review(index, 0);
    store_.save_result(job);
  });
  if (job.under_review) review(index, 0);
  if (task.stage == Stage::blocked && !job.under_review && task.cancel_reason.empty()) schedule_retry(index);
  release_attempt(index);
}

void Run::schedule_retry(size_t index) {
  using namespace std::chrono_literals;
  Task& task = tasks_[index];
  if (task.job->label.empty()) listener_.on_retry(*task.job);
  task.stage = Stage::between_attempts;
  const Duration pause = std::min<Duration>(250ms * (1 << std::min<size_t>(attempts_that_count(*task.job), 10)), 1min);
  task.retry = services_.loop.after(pause, [this, index] {
    tasks_[index].stage = Stage::blocked;
    to_advance_.push_back(index);
    settle();
  });
}

void Run::release_attempt(size_t index) {
  tasks_[index].attempt->release([this, index](const std::string& left_behind) {
    if (!left_behind.empty()) listener_.on_note("warning: " + left_behind);
    Task& task = tasks_[index];
    task.job->attempts.back().released = true;
    store_.save_attempt(*task.job, task.job->attempts.back());
    // Later, since the back end may still be using the attempt that it calls back for.
    services_.loop.post([this, index, &task] {
      task.attempt.reset();
      --attempts_open_;
      local_attempts_open_ -= task.job->spec.where.target.can().runs_here ? 1 : 0;
      to_advance_.push_back(index);
      settle();
    });
  });
}

}  // namespace shakedown::engine
