#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/escape.h"
#include "cli/against.h"
#include "cli/bisecting.h"
#include "cli/selection.h"
#include "cli/session.h"
#include "engine/promotion.h"
#include "engine/settings.h"
#include "report/run/reports.h"
#include "service/github/actions.h"

namespace shakedown::cli {
namespace {

struct RunFlags {
  Selection selection;
  std::optional<int> jobs;
  bool resume = false;
  std::unique_ptr<Against> against = std::make_unique<Against>();
  bool promote = false;
  bool bisect = false;
  std::string budget;
  bool comment = false;
  std::optional<std::string> comment_name;
};

// A file that is there from the start of `run` until the run is stored. If a kill leaves it behind, --resume knows that
// the latest stored run is not the one that was meant.
class StartMarker {
 public:
  explicit StartMarker(const fs::path& home) : file_(path_in(home)) {
    const Fd made(open(file_.c_str(), O_CREAT | O_CLOEXEC, 0666));
  }
  StartMarker(const StartMarker&) = delete;
  StartMarker& operator=(const StartMarker&) = delete;
  ~StartMarker() { unlink(file_.c_str()); }

  static fs::path path_in(const fs::path& home) { return home / "starting"; }

 private:
  fs::path file_;
};

// Whoever has edited a needed job's files must know that the edits are not in its output.
void tell_of_reused_jobs(store::Store& store, const RunRecord& run) {
  std::set<JobId> reused;
  for (const JobRecord& job : run.jobs) {
    for (const JobId id : job.needs) {
      if (id >= run.jobs.front().id || !reused.insert(id).second) continue;
      const JobRecord need = store.load_job(id);
      const std::string name = printable_line(need.spec.name);
      std::fputs(fmt::format("reusing the output of {} from run {}; -k would run it again\n", name, need.run).c_str(),
                 stderr);
    }
  }
}

engine::OwnedRun begin_run(engine::Services& services, const RunFlags& flags) {
  const StartMarker marker(services.home);
  return flags.against->create_run(services, load_selection(flags.selection),
                                   {.vars = variables_of(flags.selection),
                                    .options = {.most_jobs = flags.jobs, .promote = flags.promote},
                                    .reuse_needs = !flags.selection.jobs.empty()});
}

// The latest run of this suite that was cut off; failing that, its latest run. Nothing if the run was never stored.
std::optional<engine::OwnedRun> find_run_to_resume(engine::Services& services, const fs::path& suite) {
  if (!store::Store::exists(services.home)) return std::nullopt;
  std::vector<RunRecord> runs = services.store().list_runs();
  std::erase_if(runs,
                [&](const RunRecord& run) { return fs::weakly_canonical(run.suite) != fs::weakly_canonical(suite); });
  const bool never_stored = fs::exists(StartMarker::path_in(services.home));
  if (runs.empty() || (never_stored && runs.back().ended)) return std::nullopt;
  for (const RunRecord& run : runs | std::views::reverse) {
    if (run.ended) continue;
    if (auto owned = engine::take_over_run(services, run.id)) return owned;
  }
  auto latest = engine::take_over_run(services, runs.back().id);
  if (!latest)
    reject("run {0} is still going, in another process; see `shakedown status {0}`, or `shakedown cancel {0}`",
           runs.back().id);
  return latest;
}

// A run's verdicts must not be taken for those of other jobs or values.
void check_is_the_run_asked_for(const RunRecord& run, const Selection& selection) {
  for (const auto& [name, value] : variables_of(selection)) {
    if (const auto given = run.vars.find(name); given == run.vars.end() || given->second != value)
      reject("run {} was not started with this value of --var {}; leave out --var or --resume", run.id, name);
  }
  if (selection.keywords.empty() && selection.jobs.empty()) return;
  std::set<std::string> names;
  for (const JobRecord& job : run.jobs) names.insert(job.spec.name);
  const suite::Plan plan = load_selection(selection);
  for (const suite::PlannedJob& job : plan.jobs()) {
    if (!job.pulled_in && !names.contains(job.name))
      reject("run {} has no job {}; leave out --resume to run it", run.id, printable_line(job.name));
  }
}

engine::OwnedRun resume_run(engine::Services& services, const RunFlags& flags) {
  auto run = find_run_to_resume(services, suite_file_of(flags.selection));
  if (!run) {
    warn("no run of this suite was cut off after it had begun, so a new one starts");
    return begin_run(services, flags);
  }
  check_is_the_run_asked_for(run->record, flags.selection);
  if (run->record.ended)
    warn(fmt::format("run {} finished at {}; nothing is run again", run->record.id, format_time(*run->record.ended)));
  engine::check_unfinished_jobs(services, run->record);
  if (flags.jobs) run->record.options.most_jobs = flags.jobs;
  return std::move(*run);
}

Exit run_suite(const RunFlags& flags, const Common& common) {
  if (flags.jobs && *flags.jobs < 1) reject("-j must be at least 1, but it is {}", *flags.jobs);
  check_bisect_flags(flags.bisect, flags.budget);
  std::optional<service::github::Workflow> workflow;
  if (flags.comment || flags.comment_name)
    workflow = service::github::take_workflow(flags.comment_name.value_or("actions"));
  Session session(common.home(suite_file_of(flags.selection).parent_path()));
  auto [run, lock] = flags.resume ? resume_run(session.services(), flags) : begin_run(session.services(), flags);
  if (!run.ended) {
    tell_of_reused_jobs(session.services().store(), run);
    engine::RunSettings settings = engine::settings_for(run, flags.against->hooks());
    run = session.drive(std::move(run), std::move(settings));
    for (const std::string& note : engine::promote_locks(session.services(), run)) {
      std::fputs((printable_line(note) + "\n").c_str(), stderr);
    }
    session.conclude(run);
  }
  flags.bisect ? bisect_and_print_run(session, run, flags.budget, common) : print_run(run, common);
  flags.against->report(run, common);
  if (const auto why = workflow ? comment_from(*workflow, session.services().store(), run) : std::nullopt)
    warn("no comment was posted: " + *why);
  try {
    report::append_step_summary(run);
  } catch (const std::runtime_error& error) {
    warn(error.what());
  }
  return exit_status_of(run);
}

}  // namespace

void add_run(Command& root) {
  const auto flags = std::make_shared<RunFlags>();
  Command command =
      root.add("run", "Run a suite's jobs, judge them, and report", "shakedown run -k \"train and nightly\" -j 4");
  add_selection_options(command, flags->selection);
  flags->against->add_options(command);
  command
      .option("-j,--jobs", flags->jobs,
              "How many jobs run at once (default: a core for each local job, no limit on clusters)")
      .flag("--resume", flags->resume, "Finish the run that was cut off, without running its finished jobs again")
      .flag("--promote", flags->promote,
            "Resolve the stacks again, and write the lock file of each whose jobs all pass")
      .flag("--bisect", flags->bisect, "Then search for the cause of each new failure and regression")
      .option("--budget", flags->budget, "The most trials (20) or host-hours (6h) for each search of --bisect")
      .flag("--comment", flags->comment, "In GitHub Actions: post the results on the pull request, as one comment")
      .option("--comment-name", flags->comment_name, "As --comment, for a workflow that keeps several comments apart")
      .action([flags](const Common& common) { return run_suite(*flags, common); });
}

}  // namespace shakedown::cli
