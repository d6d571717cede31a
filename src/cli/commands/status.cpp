#include "report/status.h"

#include <unistd.h>

#include "base/error.h"
#include "base/json.h"
#include "cli/console.h"
#include "report/run/reports.h"

namespace shakedown::cli {
namespace {

struct StatusFlags {
  std::optional<int64_t> run;
  std::optional<int64_t> job;
  bool all = false;
  bool packages = false;
};

void show_status(const StatusFlags& flags, const Common& common) {
  if (flags.all ? flags.run || flags.job : flags.run && flags.job)
    reject("RUN, --job and --all ask for different things; give one");
  if (flags.packages && !flags.job) reject("--packages lists one job's packages, so it needs --job");
  const auto store = store::Store::open_existing(common.home());
  const auto terminal = report::Terminal::of(STDOUT_FILENO);
  if (flags.job) {
    const JobRecord job = store->load_job(*flags.job);
    const RunRecord run = store->load_run(job.run, false);
    return common.json ? print_json(report::job_json(run, job, true))
                       : print(report::job_detail(run, job, terminal, flags.packages));
  }
  if (flags.all) {
    const auto runs = store->tally_runs();
    return common.json ? print_json(report::runs_json(runs)) : print(report::runs_table(runs, terminal));
  }
  const RunId id = chosen_run(*store, flags.run);
  const bool owned = store->is_owned(id);
  RunRecord run = store->load_run(id);
  if (!report::bisection_command(run).empty()) run.jobs = store->load_side_jobs(id);
  common.json ? print_json(report::status_json(run, owned))
              : print(report::status_table(run, owned, current_time(), terminal));
}

}  // namespace

void add_status(Command& root) {
  const auto flags = std::make_shared<StatusFlags>();
  root.add("status", "Show where a run's jobs stand, one job in full, or all runs",
           "shakedown status --job 41 --packages")
      .option("RUN", flags->run, "The run's id (default: the latest)")
      .option("--job", flags->job, "One job: its verdict, evidence, metrics and what it ran on")
      .flag("--packages", flags->packages, "With --job, list its packages")
      .flag("--all", flags->all, "One line for each run")
      .action([flags](const Common& common) {
        show_status(*flags, common);
        return Exit::fine;
      });
}

}  // namespace shakedown::cli
