#include "app/cancel.h"

#include <thread>

#include "app/resume.h"
#include "base/error.h"
#include "base/text.h"
#include "base/user.h"

namespace shakedown::app {
namespace {

std::string cancelled_by_command() { return fmt::format("by {}, with `shakedown cancel`", current_user()); }

std::optional<RunId> only_unfinished_run(store::Store& store) {
  std::vector<std::string> ids;
  for (const RunRecord& run : store.list_runs()) {
    if (!run.ended) ids.push_back(std::to_string(run.id));
  }
  if (ids.size() > 1) reject("runs {} are unfinished; name the one to cancel", join(ids, ", "));
  return ids.empty() ? std::nullopt : parse_int(ids[0]);
}

void cancel_job(store::Store& store, const JobRecord& job) {
  store.request_cancel(job.run, job.id, cancelled_by_command());
  while (!store.load_job(job.id).verdict) {
    // The run may have ended since the verdict was looked at.
    if (!store.is_owned(job.run) && !store.load_job(job.id).verdict) {
      throw SystemError(
          fmt::format("run {0} was cut off, so the job stops only with `shakedown run --resume`; "
                      "`shakedown cancel {0}` stops the whole run now",
                      job.run));
    }
    std::this_thread::sleep_for(Duration(50));
  }
}

void cancel_run(Session& session, RunId id, const std::function<void(OpenRun&)>& drive) {
  session.store().request_cancel(id, 0, cancelled_by_command());
  Fd lock;
  while (!lock) lock = session.store().take_over(id);
  OpenRun run = resume_run(session, id, std::move(lock));
  if (!run.record.ended) drive(run);
}

}  // namespace

Cancelled cancel(Session& session, const CancelRequest& request, const std::function<void(OpenRun&)>& drive) {
  store::Store& store = session.store();
  const auto run = request.job   ? std::optional(store.load_job(*request.job).run)
                   : request.run ? request.run
                                 : only_unfinished_run(store);
  if (request.run && request.run != run)
    reject("job {} is of run {}, not of run {}; nothing was cancelled", request.job.value_or(0), run.value_or(0),
           *request.run);
  std::vector<JobId> open;
  for (const JobRecord& job : run ? store.load_run(*run).jobs : std::vector<JobRecord>()) {
    if (!job.verdict && request.job.value_or(job.id) == job.id) open.push_back(job.id);
  }
  if (request.job) cancel_job(store, store.load_job(*request.job));
  if (!request.job && run && !store.load_run(*run, false).ended) cancel_run(session, *run, drive);
  std::erase_if(open, [&](JobId id) { return store.load_job(id).verdict != Verdict::cancelled; });
  return {run, std::move(open)};
}

std::vector<RunId> cancel_cut_off_runs(Session& session, const std::function<void(OpenRun&)>& drive) {
  if (!store::Store::exists(session.home())) return {};
  std::vector<RunId> cancelled;
  for (const RunRecord& listed : session.store().list_runs()) {
    Fd lock = listed.ended ? Fd() : session.store().take_over(listed.id);
    if (!lock || session.store().load_run(listed.id, false).ended) continue;
    session.store().request_cancel(listed.id, 0, cancelled_by_command());
    OpenRun run = resume_run(session, listed.id, std::move(lock));
    drive(run);
    cancelled.push_back(listed.id);
  }
  return cancelled;
}

}  // namespace shakedown::app
