#include "app/resume.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "app/plans.h"
#include "base/error.h"
#include "base/escape.h"
#include "engine/services.h"
#include "model/green.h"
#include "model/roles.h"
#include "store/history/main_line.h"
#include "store/moves.h"
#include "suite/checkout.h"
#include "suite/plan.h"

namespace shakedown::app {

namespace {

constexpr const char* kStartMarkerName = "starting";

// Several projects may use one home, so only a suite that has the run's jobs, with their scripts, is the run's.
bool has_jobs_of(const fs::path& suite, const RunRecord& run) {
  try {
    suite::Plan plan = load_checked_plan(suite, {.vars = run.vars, .now = run.started});
    if (run.options.compile_only) plan = plan.compile_only(false);
    std::map<std::string, size_t> planned;
    for (size_t index = 0; index < plan.jobs().size(); ++index) planned[plan.jobs()[index].name] = index;
    return std::ranges::all_of(run.jobs, [&](const JobRecord& job) {
      const auto same = planned.find(job.spec.name);
      if (same == planned.end()) return false;
      return !job.needs.empty() ||
             shown_run(job.spec).ends_with(shown_run(plan.spec(same->second, [](size_t) { return ""; })));
    });
  } catch (const InputError&) {
    return false;
  }
}

// The store cannot follow a project that has moved and left its home behind.
void claim_runs_left_behind(store::Store& store, const fs::path& suite) {
  const fs::path place = fs::weakly_canonical(suite.parent_path()) / suite.filename();
  for (const RunRecord& run : store.list_runs()) {
    std::error_code ignored;
    if (run.ended || !run.options.as<CommandRun>() || run.suite.filename() != suite.filename() ||
        fs::exists(run.suite, ignored) || !has_jobs_of(suite, store.load_run(run.id)))
      continue;
    if (const Fd lock = store.take_over(run.id)) store::settle_at(store, run.id, place);
  }
}

void hold_tags(store::Store& store, RunRecord& run) {
  const auto is_unfinished = [&](size_t index) { return !run.jobs.at(index).verdict; };
  for (Publication& publication : run.options.publications) {
    if (!is_owed(publication) || std::ranges::none_of(publication.required, is_unfinished)) continue;
    if (run.options.publish) {
      reject(
          "run {0} is to publish the commit {1:.12}, and its files have changed since; go back to that commit with no "
          "edits, or end the run with `shakedown cancel {0}`",
          run.id, run.git.commit);
    }
    publication.state = PublicationState::held;
    publication.reason = "its files had changed when the run was resumed";
    store.save_options(run);
  }
}

// The jobs that are left run the files that are there now, and must not speak for the run's commit.
void allow_for_other_files(store::Store& store, RunRecord& run) {
  const bool is_by_hand = run.options.as<CommandRun>() != nullptr;
  if (run.git.commit.empty() || (!is_by_hand && run.options.publications.empty())) return;
  const GitState now = suite::inspect_checkout(run.suite.parent_path()).git;
  if (now.commit == run.git.commit && !now.dirty) return;
  hold_tags(store, run);
  for (JobRecord& job : run.jobs) {
    if (!is_by_hand || job.verdict || job.purpose != Purpose::main) continue;
    job.provenance.git.dirty = true;
    store::keep_out(store, job, Purpose::pull_request,
                    "it stays out of the history, since the files had changed when its run was resumed");
  }
}

}  // namespace

StartMarker::StartMarker(const fs::path& home) : file_(home / kStartMarkerName) {
  const Fd made(open(file_.c_str(), O_CREAT | O_CLOEXEC, 0666));
}
StartMarker::~StartMarker() { unlink(file_.c_str()); }

OpenRun resume_run(Session& session, RunId id, Fd lock) {
  OpenRun run{{session.store().load_run(id), std::move(lock)}};
  if (std::ranges::count(session.store().cancel_requests(id), 0) > 0) return run;
  for (const JobRecord& job : run.record.jobs) {
    if (!job.verdict) session.services().backend_for(job.spec.where.target).check(job.spec);
  }
  allow_for_other_files(session.store(), run.record);
  return run;
}

std::optional<OpenRun> resume_suite(Session& session, const fs::path& suite, bool compile_only) {
  if (!store::Store::exists(session.home())) return std::nullopt;
  claim_runs_left_behind(session.store(), suite);
  std::vector<RunRecord> runs = session.store().list_runs();
  std::erase_if(runs, [&](const RunRecord& run) {
    return run.options.as<ProbeRun>() || run.suite.empty() || run.options.compile_only != compile_only ||
           fs::weakly_canonical(run.suite) != fs::weakly_canonical(suite);
  });
  if (runs.empty() || (fs::exists(session.home() / kStartMarkerName) && runs.back().ended)) return std::nullopt;
  std::vector<RunId> candidates;
  for (const RunRecord& run : runs | std::views::reverse) {
    if (!run.ended) candidates.push_back(run.id);
  }
  if (runs.back().ended) candidates.push_back(runs.back().id);
  for (const RunId id : candidates) {
    Fd lock = session.store().take_over(id);
    if (!lock) continue;
    const RunRecord run = session.store().load_run(id, false);
    if (run.ended && std::ranges::any_of(run.options.publications, is_owed)) session.store().reopen_run(id);
    return resume_run(session, id, std::move(lock));
  }
  reject("run {0} is still going, in another process; see `shakedown status {0}`, or `shakedown cancel {0}`",
         runs.back().id);
}

void require_of_run(const RunRecord& run, const std::map<std::string, std::string>& vars,
                    const std::vector<std::string>& job_names) {
  for (const auto& [name, value] : vars) {
    if (const auto given = run.vars.find(name); given == run.vars.end() || given->second != value)
      reject("run {} was not started with this value of --var {}; leave out --var or --resume", run.id, name);
  }
  std::set<std::string> names;
  for (const JobRecord& job : run.jobs) names.insert(job.spec.name);
  for (const std::string& name : job_names) {
    if (!names.contains(name))
      reject("run {} has no job {}; leave out --resume to run it", run.id, printable_line(name));
  }
}

}  // namespace shakedown::app
