#include "app/driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "app/bisect.h"
#include "app/promotion.h"
#include "engine/against/reviewer.h"
#include "engine/approvals/review.h"
#include "engine/attempt_files.h"
#include "engine/bisect/bisection.h"
#include "engine/history/review.h"
#include "model/green.h"
#include "model/roles.h"
#include "report/run/reports.h"
#include "stack/build/sweep.h"

namespace shakedown::app {
namespace {

bool has_a_lock(const JobRecord& job) {
  return std::ranges::any_of(stacks_of(job.spec), [](const StackSpec* stack) { return !stack->lock.empty(); });
}

}  // namespace

Driver::Driver(Session& session, OpenRun run, RunListener& listener, DriverOptions options)
    : session_(session), open_(std::move(run)), searched_(std::move(options.searched)) {
  const RunOptions& kept = open_.record.options;
  engine::RunSettings settings{kept.most_jobs, {engine::history_reviewer()}, std::move(options.other_secrets)};
  const auto compared = [&listener, tell = std::move(options.compared)](const JobRecord& job,
                                                                        const Comparison& comparison) {
    try {
      report::write_comparison_files(job, comparison);
    } catch (const std::runtime_error& error) {
      if (!engine::file_trouble_from(error)) throw;
      listener.on_note(fmt::format("warning: {}", error.what()));
    }
    if (tell) tell(job, comparison);
  };
  if (!kept.against.empty()) settings.reviewers.push_back(engine::against_reviewer({open_.baseline, compared}));
  if (!kept.against.empty() || kept.as<PullRequestRun>() != nullptr)
    settings.reviewers.push_back(engine::approval_reviewer());
  run_ = std::make_unique<engine::Run>(session.services(), std::move(open_.record), std::move(settings), listener);
}

Driver::~Driver() = default;

void Driver::start(Callback ended) {
  run_->start([this, ended = std::move(ended)] { on_idle(ended); });
}

void Driver::on_idle(const Callback& ended) {
  if (stage_ == Stage::ending) return;
  if (open_.bisection && stage_ == Stage::jobs && !run_->is_cancelled()) {
    stage_ = Stage::searching;
    const Pending until_it_has_begun = run_->hold();
    return open_.bisection->start(*run_, [this] { record_search(false); });
  }
  stage_ = Stage::ending;
  if (open_.bisection) record_search(true);
  if (open_.bisection && searched_) searched_();
  if (open_.bisection) open_.bisection->close();
  if (!run_->is_cancelled()) {
    for (const std::string& note : promote_locks(session_.home(), record())) run_->listener().on_note(note);
  }
  if (std::ranges::none_of(record().options.publications, is_owed)) return finish(ended);
  stack::PrepareOptions options{session_.home(), session_.services().cache, &stopping_, record().options.promote};
  Loop& loop = run_->services().loop;
  options.progress = [this, &loop](const std::string& text) {
    loop.post([this, text] { run_->listener().on_note(text); });
  };
  offload_result(
      loop, [this, options, cancelled = run_->is_cancelled()] { return publish_images(record(), cancelled, options); },
      [this, ended](std::vector<Publication> publications) {
        if (left_) return;
        record().options.publications = std::move(publications);
        session_.store().save_options(record());
        finish(ended);
      });
}

void Driver::finish(const Callback& ended) {
  Loop& loop = run_->services().loop;
  record().ended = loop.now();
  loop.offload(
      [this] {
        if (!record().options.as<BisectionRun>()) report::write_reports(record());
        // Its stacks could not go while its jobs needed them.
        if (std::ranges::any_of(record().jobs, has_a_lock)) stack::keep_cache_within_limit(session_.services().cache);
      },
      [this, ended] {
        session_.store().end_run(record().id, *record().ended);
        ended();
      });
}

void Driver::record_search(bool ended) {
  if (record().options.as<BisectionRun>()->once) return;
  record_bisection(session_.store(), record().id, open_.bisection->answer(), ended);
}

void Driver::cancel(const std::string& reason) {
  stopping_ = true;
  if (stage_ != Stage::ending) run_->cancel(reason);
}

bool Driver::give_up_search() {
  if (!open_.bisection) return false;
  const std::vector<JobRecord> trials = session_.store().load_side_jobs(record().id);
  if (std::ranges::any_of(trials, [](const JobRecord& trial) { return !trial.verdict; })) return false;
  open_.bisection->close();
  session_.store().end_run(record().id, run_->services().loop.now());
  return true;
}

void Driver::abort() {
  stopping_ = left_ = true;
  run_->abort();
}

void Driver::leave() {
  stopping_ = left_ = true;
  run_->leave();
}

RunRecord& Driver::record() { return run_->record(); }

}  // namespace shakedown::app
