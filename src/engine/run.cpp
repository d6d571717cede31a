#include "engine/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/transfer/shared.h"
#include "engine/against/compiled_before.h"
#include "engine/test_cases/past.h"
#include "model/green.h"
#include "model/secret_variables.h"
#include "stack/build/sweep.h"

namespace shakedown::engine {

Run::Run(Services& services, RunRecord record, RunSettings settings, RunListener& listener)
    : services_(services),
      store_(services.store()),
      record_(std::move(record)),
      settings_(std::move(settings)),
      listener_(listener),
      stacks_(services, listener, record_.options.promote,
              [this](const StackQueue::Entry& entry) { on_stack_prepared(entry); }),
      secrets_(record_.options.secrets) {
  secrets_.merge(settings_.other_secrets);
  for (JobRecord& job : record_.jobs) add_task(job);
  for (JobRecord& job : store_.load_side_jobs(record_.id)) add_task(side_jobs_.emplace_back(std::move(job)));
}

size_t Run::add_task(JobRecord& job) {
  const size_t index = tasks_.size();
  Task& task = tasks_.emplace_back();
  task.job = &job;
  task_of_job_[job.id] = index;
  if (!job.label.empty()) task_of_label_[{job.parent, job.label}] = index;
  secrets_.merge(secret_variables(job.spec));
  if (job.verdict) {
    task.stage = Stage::finished;
    return index;
  }
  ++unfinished_;
  if (!job.spec.work.fixtures.empty())
    task.fixtures = std::make_unique<JobFixtures>(services_.loop, store_, job, secrets_);
  for (const JobId id : job.needs) {
    // A need that is not in this run passed in an earlier one.
    const auto need = task_of_job_.find(id);
    if (need == task_of_job_.end() || tasks_[need->second].job->verdict) continue;
    tasks_[need->second].dependents.push_back(index);
    ++task.unfinished_needs;
  }
  return index;
}

void Run::start(Callback idle) {
  idle_ = std::move(idle);
  const size_t stored = tasks_.size();
  for (size_t index = 0; index < stored; ++index) {
    const auto& attempts = tasks_[index].job->attempts;
    if (attempts.empty() || attempts.back().released) continue;
    open_attempt(index);
    if (!attempts.back().ended && ends_for_lack_of_fixtures(index)) continue;
    attempts.back().ended ? release_attempt(index) : tasks_[index].attempt->attach();
  }
  look_at_store();
  for (size_t index = 0; index < stored; ++index) admit(index);
  settle();
}

void Run::admit(size_t index) {
  Task& task = tasks_[index];
  if (task.stage == Stage::finished || task.stage == Stage::reviewing) return;
  if (task.job->under_review) return review(index, 0);
  note_wait(task, "");  // an earlier owner's
  if (task.cancel_reason.empty()) task.stack = &stacks_.request(task.job->spec, index);
  if (task.stack != nullptr && task.stack->result) pin_stack(task, *task.stack->result);
  to_advance_.push_back(index);
}

// Stored, so that a resumed run uses the very same stack.
void Run::pin_stack(Task& task, const PreparedStack& stack) {
  JobRecord& job = *task.job;
  if (job.verdict) return;
  // Returns whether the lock is new to the job.
  const auto pin = [&](const PreparedStack& prepared, StackSpec& spec, std::string& image) {
    if (prepared.lock.empty() && prepared.image.empty()) return false;
    if (!prepared.lock.empty()) {
      std::weak_ptr<Fd>& in_use = stacks_in_use_[prepared.lock];
      in_use = task.stacks_in_use.emplace_back(
          in_use.expired() ? std::make_shared<Fd>(stack::mark_in_use(services_.cache, prepared.lock)) : in_use.lock());
    }
    image = prepared.image;
    return std::exchange(spec.lock, prepared.lock) != prepared.lock;
  };
  bool changed = pin(stack, job.spec.work.stack, job.provenance.image);
  job.provenance.lock = job.spec.work.stack.lock;
  if (job.spec.where.pathways) job.provenance.servers = stack.servers;
  for (size_t index = 0; index < stack.roles.size(); ++index) {
    Role& role = job.spec.roles[index];
    if (role.stack) changed |= pin(stack.roles[index], *role.stack, role.image);
  }
  if (changed) store_.save_spec(job);
}

void Run::on_stack_prepared(const StackQueue::Entry& entry) {
  store_.transaction([&] {
    for (const size_t index : entry.waiting) {
      pin_stack(tasks_[index], *entry.result);
      to_advance_.push_back(index);
    }
  });
  settle();
}

void Run::advance(size_t index) {
  Task& task = tasks_[index];
  JobRecord& job = *task.job;
  if (task.stage != Stage::blocked || task.attempt || removes_fixtures(index)) return;
  if (job.under_review) return review(index, 0);
  if (!task.cancel_reason.empty()) return finish(index, Verdict::cancelled, task.cancel_reason);
  if (task.stack == nullptr || !task.stack->result) return;
  if (const auto& failure = task.stack->result->failure) {
    job.failure = failure->as_failure();
    const Packages& locked = task.stack->result->packages;
    if (!locked.empty()) job.provenance.packages = std::make_shared<Packages>(locked);
    job.under_review = job.failure->blame() == Blame::infra ? Verdict::infra : Verdict::failed;
    return review(index, 0);
  }
  for (const JobId id : job.needs) {
    const auto need = task_of_job_.find(id);
    const JobRecord* needed = need == task_of_job_.end() ? nullptr : tasks_[need->second].job;
    if (needed == nullptr || !needed->verdict || needed->verdict == Verdict::passed) continue;
    return finish(index, Verdict::skipped,
                  fmt::format("needs {}, whose verdict is {}", needed->spec.name, name_of(*needed->verdict)));
  }
  if (task.unfinished_needs > 0) return;
  if (const auto earlier = compiled_before(store_, job)) {
    listener_.on_note(fmt::format("reusing the old side of {} from run {}", job.spec.name, earlier->run));
    return finish(index, Verdict::skipped, fmt::format("job {} compiled the same", earlier->id));
  }
  job.provenance.image = task.stack->result->image;
  task.stage = Stage::ready;
  task.ready_since = services_.loop.now();
  ready_[job.spec.where.target.name].insert(index);
}

// Everything that changes a task ends here. It works from the loop, so that no callback finds the run half changed.
void Run::settle() {
  if (std::exchange(settling_, true)) return;
  services_.loop.post([this] {
    for (; !to_advance_.empty(); to_advance_.pop_front()) advance(to_advance_.front());
    dispatch();
    settling_ = false;
    if (unfinished_ == 0 && attempts_open_ == 0 && callbacks_due_ == 0 && stacks_.is_idle()) idle_();
  });
}

// Other processes speak through the store: they ask to cancel, and they free capacity.
void Run::look_at_store() {
  constexpr Duration kGap(200);
  for (const JobId id : store_.cancel_requests(record_.id)) {
    const std::string reason = store_.cancel_reason(record_.id, id);
    if (id == 0) cancel(reason);
    if (const auto found = task_of_job_.find(id); found != task_of_job_.end()) cancel_task(found->second, reason);
  }
  look_at_fixtures();
  if (std::ranges::any_of(ready_, [](const auto& target) { return !target.second.empty(); })) settle();
  for (const auto& [target, queue] : ready_) note_waits_for_capacity(queue);
  next_look_ = services_.loop.after(kGap, [this] { look_at_store(); });
}

void Run::cancel(const std::string& reason) {
  if (is_cancelled()) return;
  cancel_reason_ = reason;
  store_.request_cancel(record_.id, 0, reason);
  stacks_.cancel();
  for (size_t index = 0; index < tasks_.size(); ++index) cancel_task(index, reason);
}

void Run::cancel_task(size_t index, const std::string& reason) {
  Task& task = tasks_[index];
  if (task.stage == Stage::finished || !task.cancel_reason.empty()) return;
  task.cancel_reason = reason;
  if (task.stage == Stage::attempting) task.attempt->cancel();
  if (task.stage == Stage::making_fixtures) task.fixtures->cancel();
  if (task.stage == Stage::ready) ready_[task.job->spec.where.target.name].erase(index);
  if (task.stage == Stage::ready || task.stage == Stage::between_attempts) task.stage = Stage::blocked;
  task.retry.reset();
  const JobId id = task.job->id;
  for (auto side = task_of_label_.lower_bound({id, ""}); side != task_of_label_.end() && side->first.first == id;
       ++side) {
    cancel_task(side->second, reason);
  }
  to_advance_.push_back(index);
  settle();
}

Pending Run::hold() {
  ++callbacks_due_;
  return {nullptr, [alive = std::weak_ptr(alive_)](void*) {
            const auto run = alive.lock();
            if (!run) return;
            --(*run)->callbacks_due_;
            (*run)->settle();
          }};
}

void Run::abort() {
  stacks_.cancel();
  for (Task& task : tasks_) {
    if (task.stage == Stage::attempting) task.attempt->cancel();
    if (task.stage == Stage::making_fixtures) task.fixtures->cancel();
  }
}

void Run::review(size_t index, size_t reviewer) {
  Task& task = tasks_[index];
  JobRecord& job = *task.job;
  // Their removal bears on the verdict, and its side jobs may need them.
  if (task.fixtures && task.fixtures->are_held()) {
    store_.save_result(job);
    task.stage = Stage::blocked;
    return to_advance_.push_back(index);
  }
  task.stage = Stage::reviewing;
  const bool judged = job.under_review != Verdict::infra && job.under_review != Verdict::cancelled;
  if (reviewer == 0 && job.label.empty()) compare_test_cases(store_, job);
  if (reviewer < settings_.reviewers.size() && judged && job.label.empty()) {
    return settings_.reviewers[reviewer](*this, job, [this, index, reviewer] { review(index, reviewer + 1); });
  }
  finish(index, *job.under_review, job.reason);
}

void Run::finish(size_t index, Verdict verdict, std::string reason) {
  Task& task = tasks_[index];
  JobRecord& job = *task.job;
  job.verdict = verdict;
  job.under_review.reset();
  job.reason = std::move(reason);
  if (verdict == Verdict::cancelled) job.failure.reset();
  if (verdict == Verdict::cancelled || verdict == Verdict::passed) job.new_lines.clear();
  job.quarantined |= is_expected_failure(job);
  store_.save_result(job);
  task.stage = Stage::finished;
  task.stacks_in_use.clear();
  --unfinished_;
  for (const size_t dependent : task.dependents) {
    --tasks_[dependent].unfinished_needs;
    to_advance_.push_back(dependent);
  }
  ++callbacks_due_;
  // Once the verdict is committed: this may be inside a transaction.
  services_.loop.post([this, &task] {
    --callbacks_due_;
    if (task.job->label.empty()) listener_.on_finished(*task.job);
    for (const JobCallback& waiter : std::exchange(task.waiters, {})) waiter(*task.job);
    settle();
  });
}

void Run::run_side_job(SideJob side, JobCallback finished) {
  const auto known = task_of_label_.find({side.parent, side.label});
  const bool fresh = known == task_of_label_.end();
  if (fresh) {
    store_.transaction([&] {
      store_.add_job(side_jobs_.emplace_back(JobRecord{.run = record_.id,
                                                       .spec = std::move(side.spec),
                                                       .purpose = side.purpose,
                                                       .parent = side.parent,
                                                       .label = side.label,
                                                       .provenance = {.git = side.git}}));
      if (!side.shared_with.empty()) backend::borrow_shared_place(side_jobs_.back().folder, side.shared_with);
      if (side.shared_from.empty()) return;
      make_folders(side_jobs_.back().folder);
      remove_tree(side_jobs_.back().shared_folder());
      fs::rename(side.shared_from, side_jobs_.back().shared_folder());
    });
  }
  const size_t index = fresh ? add_task(side_jobs_.back()) : known->second;
  Task& task = tasks_[index];
  if (task.stage == Stage::finished) {
    ++callbacks_due_;
    return services_.loop.post([this, &task, finished = std::move(finished)] {
      --callbacks_due_;
      finished(*task.job);
      settle();
    });
  }
  task.waiters.push_back(std::move(finished));
  if (!fresh) return;
  listener_.on_note(fmt::format("running {} ({})", task.job->spec.name, task.job->label));
  task.avoid = std::move(side.avoid);
  const auto parent = task_of_job_.find(side.parent);
  task.cancel_reason =
      parent != task_of_job_.end() && !is_cancelled() ? tasks_[parent->second].cancel_reason : cancel_reason_;
  admit(index);
  settle();
}

}  // namespace shakedown::engine
