#include "github/integration.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/json.h"
#include "base/log.h"
#include "github/courier.h"
#include "github/issues/announcements.h"
#include "model/compile_only.h"
#include "model/green.h"
#include "model/names.h"
#include "store/browse/standings.h"
#include "store/browse/summaries.h"
#include "store/history/main_line.h"
#include "suite/schedule.h"

namespace shakedown::github {
namespace {

// GitHub does not send a lost delivery again by itself.
constexpr std::chrono::minutes kSurveyBetweenWebhooks(10);
// The API can be behind its own webhook.
constexpr std::chrono::seconds kSecondLookAfter(15);
constexpr const char* kProblemsKey = "problems";

// One that does not count still has its say if it broke where the main branch's last word is a pass.
bool is_latest_word(store::Store& store, const JobRecord& job) {
  const std::string series = series_of(job.spec);
  if (job.purpose == Purpose::main) return !has_finding_from(store, series, job.id + 1);
  const auto standing = store::Standings(store).of(series, 1);
  return is_broken(job.verdict) && standing && failed_rerun_after(store, standing->decisive.id) == job.id;
}

// A job that was run by hand speaks for its schedule only if it is the main branch's latest word.
RunRecord with_jobs_that_count(store::Store& store, RunRecord run, const app::SuiteInForce* suite) {
  if (run.options.as<ScheduledRun>() != nullptr) return run;
  std::set<std::string> scheduled;
  for (const PlannedJob& job : suite != nullptr ? suite->plan.jobs() : std::vector<PlannedJob>()) {
    if (!std::ranges::all_of(job.schedules, suite::is_compile_only_schedule))
      scheduled.insert(canonical_name(job.name));
  }
  const bool repeats_schedule = !run.options.schedule().empty();
  std::erase_if(run.jobs, [&](const JobRecord& job) {
    // A job that only others need has no schedule, but it may have an issue to close.
    return !is_latest_word(store, job) ||
           (!repeats_schedule && !is_green(job) && !scheduled.contains(series_of(job.spec)));
  });
  return run;
}

}  // namespace

Integration::Integration(Server server, Options options)
    : server_(std::move(server)), options_(std::move(options)), state_(server_.store), outbox_(server_.store) {}

Integration::~Integration() = default;

void Integration::start() {
  if (!has_github() && !has_chat()) return;
  if (has_github() && server_.clone.empty())
    reject("--github needs the suite to be in a clone of {}, with that as its origin", options_.repository);
  courier_ = std::make_unique<Courier>(server_, options_);
  // The operator may have restarted it to mend a token.
  outbox_.make_all_due(current_time());
  has_github() ? survey_regularly() : wake();
}

void Integration::leave() {
  if (courier_) courier_->stop();
}

const char* Integration::receive(const Webhook& webhook) {
  const Delivery delivery = read_delivery(webhook, options_.credentials.webhook_secret, options_.repository);
  if (delivery.pull == 0 && !delivery.pushed) return "ignored";
  bool is_new = false;
  server_.store.transaction([&] {
    is_new = state_.note_delivery(delivery.id, current_time());
    if (is_new && delivery.pull != 0) outbox_.queue_look(delivery.pull);
    if (is_new && delivery.moved) outbox_.queue_look(delivery.pull, kSecondLookAfter);
  });
  if (!is_new) return "repeated";
  delivery.pushed ? server_.refresh_suite() : wake();
  return "accepted";
}

void Integration::look_at(int64_t pull) {
  if (!has_github()) return;
  outbox_.queue_look(pull);
  wake();
}

void Integration::survey_regularly() {
  next_survey_ = server_.loop.after(options_.poll.value_or(kSurveyBetweenWebhooks), [this] { survey_regularly(); });
  outbox_.ensure_survey();
  wake();
}

void Integration::on_ended(const RunRecord& run) {
  if (const auto* pull = run.options.as<PullRequestRun>(); pull != nullptr && courier_) {
    outbox_.queue_look(pull->number);
    wake();
  } else if (!run.options.schedule().empty() || run.options.as<Rerun>() != nullptr ||
             run.options.as<LatestRun>() != nullptr) {
    const auto suite = server_.suite();
    announce(run.id, [&](Problems& problems) {
      return record_run(problems, with_jobs_that_count(server_.store, run, suite.get()));
    });
  }
}

void Integration::on_no_run(const store::Firing& firing) {
  const std::vector<RunId> latest = store::runs_before(server_.store, INT64_MAX, 1);
  announce(0, [&](Problems& problems) { return record_no_run(problems, firing, latest.empty() ? 0 : latest[0]); });
}

void Integration::on_new_suite() {
  announce(0, [&](Problems& problems) {
    const auto suite = server_.suite();
    std::set<std::string> series;
    for (const auto& job : suite->plan.jobs()) {
      series.insert(canonical_name(job.name));
      for (const std::string& schedule : job.schedules) {
        series.insert(series_of_schedule(schedule));
        if (suite::is_compile_only_schedule(schedule))
          series.insert(std::string(kCompileOnlyPrefix) + canonical_name(job.name));
      }
    }
    return keep_only(problems, series);
  });
}

void Integration::announce(RunId run, const std::function<std::vector<ProblemChange>(Problems&)>& update) {
  if (!courier_) return;
  const auto suite = server_.suite();
  const suite::GithubSettings settings = suite ? suite->plan.github() : suite::GithubSettings();
  server_.store.transaction([&] {
    const Json stored = state_.load(kProblemsKey);
    Problems problems = stored.is_null() ? Problems() : stored.get<Problems>();
    const std::vector<ProblemChange> changes = update(problems);
    if (changes.empty()) return;
    state_.save(kProblemsKey, problems);
    for (const ProblemChange& change : changes) {
      if (has_github() && settings.issues) outbox_.queue(issue_for(change, settings, server_.url, run));
    }
    if (const std::string text = chat_text(changes, server_.url, run); has_chat() && !text.empty())
      outbox_.queue_chat(text);
  });
  wake();
}

// Later, since the caller's transaction may still be open.
void Integration::wake(Duration delay) {
  next_task_ = server_.loop.after(delay, [this] { take_task(); });
}

void Integration::take_task() {
  if (busy_) return;
  wake(std::chrono::minutes(1));  // in case the store fails
  const std::optional<Task> task = outbox_.next_task(has_github(), has_chat());
  if (!task) return;
  if (const Time now = current_time(); task->due > now) return wake(task->due - now);
  const auto suite = server_.suite();
  const auto vars = suite ? suite->vars : std::map<std::string, std::string>();
  const bool compiles = suite && suite->plan.github().compile_only;
  const auto sequel = std::make_shared<Sequel>();
  off_the_loop([this, sequel, task, vars, compiles] { *sequel = courier_->carry_out(*task, vars, compiles); },
               [this, sequel, task] {
                 for (const RunId run : sequel->cancel) server_.cancel_run(run, "its pull request has moved on");
                 if (sequel->start) start_run_for(*task, sequel->start);
               });
}

// No other task is taken meanwhile, so nothing else changes the pull request's record.
void Integration::start_run_for(const Task& task, app::CreateRun create) {
  server_.start_run(std::move(create), [this, task](const app::Started& started) {
    off_the_loop([this, task, started] { courier_->conclude(task, started); }, [] {});
  });
  busy_ = true;
}

void Integration::off_the_loop(Callback work, Callback done) {
  busy_ = true;
  const auto pause_after = [work = std::move(work)] {
    try {
      work();
      return Duration();
    } catch (const std::exception& error) {
      log_line(fmt::format("GitHub: {}", error.what()));
      return Duration(std::chrono::seconds(10));
    }
  };
  offload_result(server_.loop, pause_after, [this, done = std::move(done)](Duration pause) {
    busy_ = false;
    wake(pause);
    done();
  });
}

}  // namespace shakedown::github
