
#include "app/run.h"

#include <algorithm>
#include <set>

#include "app/plans.h"
#include "app/resume.h"
#include "app/sharing/client.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/bisecting.h"
#include "cli/comparing.h"
#include "cli/console.h"
#include "cli/selection.h"
#include "github/actions.h"
#include "model/planned_job.h"
#include "report/run/reports.h"

namespace shakedown::cli {
namespace {

struct RunFlags {
  Selection selection;
  std::optional<int> jobs;
  bool resume = false;
  std::unique_ptr<Against> against = std::make_unique<Against>();
  bool promote = false;
  bool publish = false;
  bool compile_only = false;
  bool bisect = false;
  std::string budget;
  bool comment = false;
  std::optional<std::string> comment_name;
  std::optional<std::string> server;
};

// Whoever has edited a needed job's files must know that the edits are not in its output.
void tell_of_reused_jobs(store::Store& store, const RunRecord& run) {
  std::set<JobId> reused;
  for (const JobRecord& job : run.jobs) {
    for (const JobId id : job.needs) {
      if (id >= run.jobs.front().id || !reused.insert(id).second) continue;
      const JobRecord need = store.load_job(id);
      tell(fmt::format("reusing the output of {} from run {}; -k would run it again", need.spec.name, need.run));
    }
  }
}

void tell_of_uncompiled_jobs(const suite::Plan& plan) {
  std::set<std::string> tests;
  const suite::Plan compiled = plan.compile_only();
  std::set<std::string> names;
  for (const PlannedJob& job : compiled.jobs()) names.insert(job.name);
  for (const PlannedJob& job : plan.jobs()) {
    if (!names.contains(job.name)) tests.insert(job.test);
  }
  if (tests.empty()) return;
  tell(fmt::format("leaving out {} of {}: only needed by another, or with no step to compile",
                   count_of(plan.jobs().size() - names.size(), "job"),
                   join(std::vector(tests.begin(), tests.end()), ", ")));
}

app::OpenRun begin_run(app::Session& session, const RunFlags& flags, const Common& common) {
  const app::StartMarker marker(session.home());
  const suite::Plan plan = load_selection(flags.selection, common);
  if (flags.compile_only) tell_of_uncompiled_jobs(plan);
  return start_run(session, plan,
                   {.vars = variables_of(flags.selection),
                    .options = {.most_jobs = flags.jobs,
                                .promote = flags.promote,
                                .compile_only = flags.compile_only,
                                .publish = flags.publish},
                    .reuse_needs = !flags.selection.jobs.empty()},
                   flags.against->request());
}

std::vector<std::string> jobs_asked_for(const RunFlags& flags, const Common& common) {
  if (flags.selection.keywords.empty() && flags.selection.jobs.empty() && !flags.selection.changed_since) return {};
  suite::Plan plan = load_selection(flags.selection, common);
  if (flags.compile_only) plan = plan.compile_only();
  std::vector<std::string> names;
  for (const auto& job : plan.jobs()) {
    if (!job.pulled_in) names.push_back(job.name);
  }
  return names;
}

app::OpenRun resume_or_begin(app::Session& session, const RunFlags& flags, const Common& common) {
  const std::optional<AgainstRequest> against = flags.against->request();
  auto run = resume_suite(session, suite_file_of(flags.selection), flags.compile_only);
  if (!run) {
    warn("no run of this suite was cut off after it had begun, so a new one starts");
    return begin_run(session, flags, common);
  }
  app::require_of_run(run->record, variables_of(flags.selection), jobs_asked_for(flags, common));
  if (flags.publish && run->record.options.publications.empty())
    reject("run {} was started without --publish; leave out --publish or --resume", run->record.id);
  if (against) app::require_comparison(run->record, *against);
  if (run->record.ended)
    warn(fmt::format("run {} finished at {}; nothing is run again", run->record.id, format_time(*run->record.ended)));
  if (flags.jobs) run->record.options.most_jobs = flags.jobs;
  return std::move(*run);
}

// Which jobs have a step to compile is decided among all that are selected, and not among the few that are touched.
bool touches_a_compiled_job(const suite::Plan& touched, Selection selection, const Common& common) {
  selection.changed_since.reset();
  const suite::Plan compiled = load_selection(selection, {common.home_flag, [](std::string_view) {}}).compile_only();
  return std::ranges::any_of(touched.jobs(), [&](const PlannedJob& job) {
    return !job.pulled_in && std::ranges::count(compiled.jobs(), job.name, &PlannedJob::name) > 0;
  });
}

Exit tell_that_none_is_touched(const RunFlags& flags, const Common& common) {
  if (common.json) print_json({{"run", nullptr}, {"outcome", "untouched"}, {"jobs", Json::array()}});
  tell(
      fmt::format("no job was run: the changes since {} touch none of those selected", *flags.selection.changed_since));
  return Exit::fine;
}

Exit run_suite(const RunFlags& flags, const Common& common) {
  if (flags.jobs && *flags.jobs < 1) reject("-j must be at least 1, but it is {}", *flags.jobs);
  check_bisect_flags(flags.bisect, flags.budget);
  std::optional<github::Workflow> workflow;
  if (flags.comment || flags.comment_name) workflow = github::take_workflow(flags.comment_name.value_or("actions"));
  // It must not take the place of the comment on the real run.
  if (workflow && flags.compile_only) workflow->name += github::kCompileOnlyName;
  std::optional<app::SharedHistory> shared;
  if (flags.server) shared.emplace(*flags.server, common);
  Console console(common.home(suite_file_of(flags.selection).parent_path()));
  if (shared || flags.selection.changed_since) {
    const suite::Plan plan = load_selection(flags.selection, {common.home_flag, [](std::string_view) {}});
    if (plan.jobs().empty()) return tell_that_none_is_touched(flags, common);
    if (flags.compile_only && flags.selection.changed_since && !touches_a_compiled_job(plan, flags.selection, common))
      return tell_that_none_is_touched(flags, common);
    if (shared) shared->prepare(console.session().store(), plan, flags.compile_only);
  }
  app::DriverOptions options = flags.against->driver_options();
  app::OpenRun owned = (flags.resume ? resume_or_begin : begin_run)(console.session(), flags, common);
  RunRecord& run = owned.record;
  if (!run.ended) {
    tell_of_reused_jobs(console.session().store(), run);
    console.drive(owned, std::move(options));
  }
  flags.bisect ? bisect_and_print_run(console, run, flags.budget, common) : print_run(run, common);
  flags.against->report(run, common);
  if (shared) shared->send(console.session().store(), run.id);
  if (const auto why = workflow ? comment_from(*workflow, console.session().store(), run) : std::nullopt)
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
  add_change_option(command, flags->selection);
  flags->against->add_options(command);
  command
      .option("-j,--jobs", flags->jobs,
              "How many jobs run at once (default: a core for each local job, no limit on clusters)")
      .flag("--compile-only", flags->compile_only,
            "Compile each job's training step for its accelerator on this machine, and run nothing")
      .flag("--resume", flags->resume, "Finish the run that was cut off, without running its finished jobs again")
      .flag("--promote", flags->promote,
            "Resolve the stacks again, and write the lock file of each whose jobs all pass")
      .flag("--publish", flags->publish, "Move the tags of each stack's image to it, if all its jobs pass")
      .flag("--bisect", flags->bisect, "Then search for the cause of each new failure and regression")
      .option("--budget", flags->budget, "The most trials (20) or host-hours (6h) for each search of --bisect")
      .option("--server", flags->server, "Be judged by this server's history, and add to it (needs SHAKEDOWN_TOKEN)")
      .flag("--comment", flags->comment, "In GitHub Actions: post the results on the pull request, as one comment")
      .option("--comment-name", flags->comment_name, "As --comment, for a workflow that keeps several comments apart")
      .action([flags](const Common& common) { return run_suite(*flags, common); });
}

}  // namespace shakedown::cli
