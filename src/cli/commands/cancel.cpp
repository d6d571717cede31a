#include <algorithm>
#include <thread>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/session.h"
#include "engine/settings.h"

namespace shakedown::cli {
namespace {

struct CancelFlags {
  std::optional<int64_t> run;
  std::optional<int64_t> job;
};

std::optional<RunId> only_unfinished_run(store::Store& store) {
  std::vector<std::string> ids;
  for (const RunRecord& run : store.list_runs()) {
    if (!run.ended) ids.push_back(std::to_string(run.id));
  }
  if (ids.size() > 1) reject("runs {} are unfinished; name the one to cancel", join(ids, ", "));
  return ids.empty() ? std::nullopt : parse_int(ids[0]);
}

// Returns once the jobs have stopped. Where the run has no owner, this process becomes it.
void cancel_run(Session& session, RunId id) {
  store::Store& store = session.services().store();
  store.request_cancel(id, 0);
  std::optional<engine::OwnedRun> run;
  while (!run) run = engine::take_over_run(session.services(), id);
  if (run->record.ended) return;
  engine::RunSettings settings = engine::settings_for(run->record);
  RunRecord record = session.drive(std::move(run->record), std::move(settings));
  session.conclude(record);
}

void cancel_job(store::Store& store, const JobRecord& job) {
  store.request_cancel(job.run, job.id);
  while (!store.load_job(job.id).verdict) {
    if (!store.is_owned(job.run)) {
      throw SystemError(
          fmt::format("run {0} was cut off, so the job stops only with `shakedown run --resume`; "
                      "`shakedown cancel {0}` stops the whole run now",
                      job.run));
    }
    std::this_thread::sleep_for(Duration(50));
  }
}

Exit cancel_jobs(const CancelFlags& flags, const Common& common) {
  store::Store::open_existing(common.home());
  Session session(common.home());
  store::Store& store = session.services().store();
  const auto run = flags.job   ? std::optional(store.load_job(*flags.job).run)
                   : flags.run ? flags.run
                               : only_unfinished_run(store);
  if (flags.run && flags.run != run)
    reject("job {} is of run {}, not of run {}; nothing was cancelled", flags.job.value_or(0), run.value_or(0),
           *flags.run);
  std::vector<JobId> open;
  for (const JobRecord& job : run ? store.load_run(*run).jobs : std::vector<JobRecord>()) {
    if (!job.verdict && flags.job.value_or(job.id) == job.id) open.push_back(job.id);
  }
  if (flags.job) cancel_job(store, store.load_job(*flags.job));
  if (!flags.job && run && !store.load_run(*run, false).ended) cancel_run(session, *run);
  std::erase_if(open, [&](JobId id) { return store.load_job(id).verdict != Verdict::cancelled; });
  if (common.json) {
    print_json({{"run", run}, {"cancelled", open}});
  } else {
    print(open.empty() ? "No job was left to cancel.\n"
                       : fmt::format("Cancelled {} of run {}.\n", count_of(open.size(), "job"), *run));
  }
  return Exit::fine;
}

}  // namespace

void add_cancel(Command& root) {
  const auto flags = std::make_shared<CancelFlags>();
  root.add("cancel", "Stop a run or one job, and wait until it has stopped", "shakedown cancel --job 41")
      .option("RUN", flags->run, "The run's id (default: the one that is unfinished)")
      .option("--job", flags->job, "Only this job")
      .action([flags](const Common& common) { return cancel_jobs(*flags, common); });
}

}  // namespace shakedown::cli
