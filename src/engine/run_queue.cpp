// The ready jobs of a Run: which start now, and why the others wait.
#include <fmt/core.h>

#include "base/escape.h"
#include "base/parallel.h"
#include "base/text.h"
#include "engine/run.h"

namespace shakedown::engine {

bool Run::has_slot(const JobSpec& job) const {
  if (settings_.most_jobs) return attempts_open_ < *settings_.most_jobs;
  return !job.where.target.can().runs_here || local_attempts_open_ < static_cast<int>(core_count());
}

// In the plan's order. A job that has to wait holds up the later ones of its target, so that a large job cannot starve.
void Run::dispatch() {
  std::set<std::pair<size_t, std::set<size_t>*>> heads;
  for (auto& [target, queue] : ready_) {
    if (!queue.empty()) heads.emplace(*queue.begin(), &queue);
  }
  while (!heads.empty()) {
    const auto [index, queue] = heads.extract(heads.begin()).value();
    Task& task = tasks_[index];
    if (!has_slot(task.job->spec)) continue;
    const bool is_aside = steps_aside(index);
    if (!is_aside && !claim_attempt(task)) continue;
    queue->erase(index);
    if (!queue->empty()) heads.emplace(*queue->begin(), queue);
    if (is_aside) continue;
    note_wait(task, "");
    if (task.fixtures && !task.fixtures->are_made()) {
      make_fixtures(index);
      continue;
    }
    open_attempt(index);
    task.attempt->submit();
  }
}

// Stored, for `status` and the dashboard.
void Run::note_wait(Task& task, const std::string& why) {
  JobRecord& job = *task.job;
  if (job.reason == why) return;
  const bool is_news = without_particulars(std::exchange(job.reason, why)) != without_particulars(why);
  store_.save_reason(job);
  if (why.empty()) return;
  if (job.label.empty()) {
    const int attempts = static_cast<int>(job.attempts.size());
    const bool is_claimed = task.attempt || task.stage == Stage::making_fixtures;
    const Time since = is_claimed ? job.attempts.back().submitted : task.ready_since;
    listener_.on_progress(job, {JobProgress::Phase::queued, is_claimed ? attempts : attempts + 1, since});
  } else if (is_news) {
    listener_.on_note(fmt::format("waiting {} ({}): {}", job.spec.name, job.label, printable_line(why)));
  }
}

void Run::note_waits_for_capacity(const std::set<size_t>& queue) {
  // Otherwise each job that starts would change the rows of all the others.
  constexpr size_t kMostPlaces = 20;
  if (queue.empty()) return;
  const Placement& first = tasks_[*queue.begin()].job->spec.where;
  const std::optional<int>& capacity = first.target.capacity;
  const int in_use = capacity ? store_.hosts_in_use(first.target.name) : 0;
  if (in_use == 0 || in_use + first.total_hosts() <= *capacity) return;
  const std::string full =
      fmt::format("target \"{}\" has {} of its {} in use", first.target.name, in_use, count_of(*capacity, "host"));
  const std::string far_back =
      fmt::format("over {} jobs are ahead in line for target \"{}\"", kMostPlaces - 1, first.target.name);
  store_.transaction([&] {
    size_t place = 0;
    for (const size_t index : queue) {
      ++place;
      if (services_.loop.now() - tasks_[index].ready_since < std::chrono::seconds(1)) continue;
      note_wait(tasks_[index], place > kMostPlaces ? far_back
                               : place == 1        ? full + "; next in line"
                                                   : fmt::format("{}; number {} in line", full, place));
    }
  });
}

}  // namespace shakedown::engine
