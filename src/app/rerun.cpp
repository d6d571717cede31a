#include "app/rerun.h"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <set>

#include "base/error.h"
#include "engine/services.h"
#include "model/compile_only.h"
#include "model/green.h"
#include "model/roles.h"
#include "store/history/main_line.h"
#include "suite/checkout.h"

namespace shakedown::app {
namespace {

std::set<JobId> jobs_to_repeat(const RunRecord& run, const RerunRequest& request) {
  if (run.options.as<BisectionRun>()) reject("run {} is a bisection", run.id);
  refuse_foreign_code(run);
  // Without its other side, a job that differed would pass.
  if (!run.options.against.empty()) reject("run {} is a comparison; repeat it with `shakedown run --against`", run.id);
  std::set<JobId> jobs;
  for (const JobRecord& job : run.jobs) {
    if (request.job ? request.job == job.id : request.all || (job.verdict && !is_green(job))) jobs.insert(job.id);
  }
  if (jobs.empty()) reject("no job of run {} has ended without passing; send {{\"all\": true}} to rerun all", run.id);
  return jobs;
}

void add_unusable_needs(store::Store& store, const RunRecord& run, std::set<JobId>& chosen) {
  for (const JobRecord& job : run.jobs | std::views::reverse) {
    if (!chosen.contains(job.id)) continue;
    if (!job.verdict) reject("job {} has not finished; wait for it, or cancel it", job.id);
    for (const JobId id : job.needs) {
      const JobRecord need = store.load_job(id);
      std::error_code ignored;
      if (need.verdict == Verdict::passed && fs::is_directory(need.shared_folder(), ignored)) continue;
      if (need.run != run.id)
        reject("job {} needs the output of job {}, which is gone; rerun it in run {}", job.id, id, need.run);
      chosen.insert(id);
    }
  }
}

void refuse_second_rerun(store::Store& store, const JobRecord& job) {
  for (const RunId run : store.later_unfinished_runs(series_of(job.spec), job.id)) {
    const RunOptions options = store.load_run(run, false).options;
    if (options.as<Rerun>() && options.as<Rerun>()->of == job.run)
      reject("{} is being rerun already, in run {}", job.spec.name, run);
  }
}

struct RepeatedJob {
  const JobRecord* old = nullptr;
  Purpose purpose = Purpose::main;
  std::string why_not;  // it stays out of the history
};

// `now` is the run's folder, which may be the user's own, and have moved on.
RepeatedJob decide_on(store::Store& store, const RunRecord& run, const JobRecord& job, const suite::Checkout& now) {
  if (job.purpose == Purpose::experiment) return {&job, job.purpose, "a --var is not the default"};
  if (job.purpose != Purpose::main) {
    return {&job, job.purpose == Purpose::dropped ? Purpose::outdated : job.purpose,
            fmt::format("job {}, which it repeats, is not in the history", job.id)};
  }
  if (now.git.commit != run.git.commit || now.git.dirty != run.git.dirty) {
    return {&job, now.purpose == Purpose::main ? Purpose::outdated : now.purpose,
            "its folder has changed, so it is the old command on other files"};
  }
  // Even at one commit, since stacks and variables move too.
  const std::string series = series_of(job.spec);
  const RunId original = original_run(store, run.id);
  for (const RunId later : store.later_main_runs(series, job.id)) {
    if (original_run(store, later) != original)
      return {&job, Purpose::outdated, fmt::format("the main branch has run it since, in run {}", later)};
  }
  // It may fill the gap that a lost node left, but a newer commit that fails must not hide behind a fresh pass.
  const std::string newest = newest_main_commit(store);
  if (!newest.empty() && newest != run.git.commit && has_finding_from(store, series, job.id))
    return {&job, Purpose::outdated, fmt::format("the main branch has moved on to {:.10}", newest)};
  return {&job};
}

// All that can be known of a rerun before it is stored.
struct RerunPlan {
  RerunPlan(store::Store& store, const RerunRequest& request) {
    if (request.job) require_repeatable(store, store.load_job(*request.job));
    earlier = store.load_run(request.run);
    chosen = asked_for = jobs_to_repeat(earlier, request);
    const fs::path source = earlier.suite.parent_path();
    if (!fs::is_directory(source)) reject("run {} ran in {}, which is gone", earlier.id, source.native());
    add_unusable_needs(store, earlier, chosen);
    now = suite::inspect_checkout(source);
  }

  // The run says what it really ran.
  GitState git() const {
    return now.git.commit == earlier.git.commit && now.git.dirty == earlier.git.dirty ? earlier.git : now.git;
  }

  std::vector<RepeatedJob> decide(store::Store& store) const {
    std::vector<RepeatedJob> jobs;
    for (const JobRecord& job : earlier.jobs) {
      if (!chosen.contains(job.id)) continue;
      refuse_second_rerun(store, job);
      jobs.push_back(decide_on(store, earlier, job, now));
    }
    return jobs;
  }

  RunRecord earlier;
  std::set<JobId> asked_for;
  std::set<JobId> chosen;
  suite::Checkout now;
};

// A place may end in a job's id, and so be the start of another's.
void move_shared_place(JobSpec& job, const std::string& from, const std::string& to) {
  const auto replace_in = [&](std::string& text) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + 1)) {
      if (std::isdigit(static_cast<unsigned char>(text[at + from.size()])) == 0) text.replace(at, from.size(), to);
    }
  };
  if (from.empty()) return;
  for_each_text(job, replace_in);
}

void add_jobs_again(engine::Services& services, const std::vector<RepeatedJob>& jobs, RunRecord& run) {
  struct Moved {
    JobId id;
    std::string from;
    std::string to;
  };
  std::map<JobId, Moved> moved;
  for (const auto& [old, purpose, why_not] : jobs) {
    JobRecord job{.run = run.id, .spec = old->spec, .purpose = purpose, .needs = old->needs};
    if (!why_not.empty()) job.history_notes = {"it stays out of the history, since " + why_not};
    for (JobId& need : job.needs) {
      const auto found = moved.find(need);
      if (found == moved.end()) continue;
      need = found->second.id;
      move_shared_place(job.spec, found->second.from, found->second.to);
    }
    job.quarantined = job.spec.checks.quarantine && job.spec.checks.quarantine->holds_at(run.started);
    job.provenance = {
        .setup = shown_setup(job.spec), .run = shown_run(job.spec), .lock = job.spec.work.stack.lock, .git = run.git};
    services.store().add_job(job);
    const backend::Backend& backend = services.backend_for(job.spec.where.target);
    moved[old->id] = {job.id, backend.shared_place(old->spec, old->shared_folder()),
                      backend.shared_place(job.spec, job.shared_folder())};
    run.jobs.push_back(std::move(job));
  }
}

}  // namespace

void refuse_foreign_code(const RunRecord& run) {
  if (run.options.ran_elsewhere()) reject("run {} ran on another machine; run it again there", run.id);
  if (run.options.as<PullRequestRun>())
    reject("run {} is a pull request's; comment /retest there to run it again", run.id);
}

void require_repeatable(store::Store& store, const JobRecord& job) {
  if (!job.label.empty()) reject("job {} only served another job ({})", job.id, job.label);
  refuse_foreign_code(store.load_run(job.run, false));
}

OpenRun rerun(Session& session, const RerunRequest& request, const NewRun& new_run) {
  engine::Services& services = session.services();
  store::Store& store = services.store();
  const RerunPlan plan(store, request);
  const RunRecord& earlier = plan.earlier;
  for (const JobRecord& job : earlier.jobs) {
    if (plan.chosen.contains(job.id)) services.backend_for(job.spec.where.target).check(job.spec);
  }
  store::OwnedRun run{{.suite = earlier.suite,
                       .vars = earlier.vars,
                       .options = new_run.options,
                       .git = plan.git(),
                       .started = services.loop.now()}};
  store.transaction([&] {
    const std::vector<RepeatedJob> jobs = plan.decide(store);
    const bool any_counts = std::ranges::count(jobs, Purpose::main, &RepeatedJob::purpose) > 0;
    run.record.options.compile_only = earlier.options.compile_only;
    run.record.options.secrets = earlier.options.secrets;
    run.record.options.kind = Rerun{earlier.id, any_counts ? earlier.options.schedule() : ""};
    run.lock = store.add_run(run.record);
    add_jobs_again(services, jobs, run.record);
    if (new_run.stored) new_run.stored(run.record);
  });
  return {std::move(run)};
}

RunPreview preview_rerun(store::Store& store, const RerunRequest& request) {
  const RerunPlan plan(store, request);
  RunPreview preview{plan.git()};
  for (const RepeatedJob& job : plan.decide(store))
    preview.jobs.push_back({job.old->spec.name, !plan.asked_for.contains(job.old->id), job.why_not});
  return preview;
}

}  // namespace shakedown::app
