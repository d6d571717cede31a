#include "service/suite_keeper.h"

#include "app/plans.h"
#include "app/run.h"
#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "model/secret_variables.h"
#include "service/schedule/scheduler.h"
#include "store/history/main_line.h"
#include "suite/checkout.h"

namespace shakedown::service {

SuiteKeeper::SuiteKeeper(Loop& loop, store::Store& store, Repository& repository, SuiteSource source, Callback changed)
    : loop_(loop), store_(store), repository_(repository), source_(std::move(source)), changed_(std::move(changed)) {}

std::shared_ptr<const app::SuiteInForce> SuiteKeeper::read(const std::string& commit) const {
  const fs::path file = source_.branch ? repository_.suite_at(commit) : source_.file;
  app::SuiteInForce suite{.plan = app::load_checked_plan(file, {.vars = source_.vars, .now = current_time()}),
                          .vars = source_.vars};
  if (source_.branch) {
    suite.git = {commit, source_.branch->name};
    suite.purpose = source_.branch->is_main ? Purpose::main : Purpose::pull_request;
  } else {
    const suite::Checkout checkout = suite::inspect_checkout(file.parent_path());
    suite.git = checkout.git;
    suite.purpose = checkout.purpose;
  }
  for (size_t index = 0; index < suite.plan.jobs().size(); ++index) {
    const JobSpec job = suite.plan.spec(index, [](size_t) { return "(shared)"; });
    suite.secrets.merge(secret_variables(job));
  }
  return std::make_shared<app::SuiteInForce>(std::move(suite));
}

SuiteKeeper::Look SuiteKeeper::look(bool fetch, const std::string& commit_in_force) const {
  Look found;
  std::string commit;
  try {
    if (source_.branch) {
      if (fetch) found.problem = repository_.fetch(*source_.branch, leaving_);
      commit = repository_.tip_of(*source_.branch);
      found.main_commits = source_.branch->is_main ? repository_.commits_up_to(commit) : std::vector<std::string>();
      if (commit == commit_in_force) return found;
    }
    found.suite = read(commit);
    if (const GitState& git = found.suite->git; !source_.branch) {
      const bool on_main = !git.commit.empty() && suite::is_on_main_branch(source_.file.parent_path(), git);
      found.main_commits = on_main ? repository_.commits_up_to(git.commit) : std::vector<std::string>();
    }
  } catch (const std::exception& error) {
    found.problem_commit = commit;
    if (!commit.empty()) found.problem = replace_all(error.what(), repository_.checkout_of(commit).native() + '/', "");
    if (found.problem.empty()) found.problem = error.what();
  }
  return found;
}

void SuiteKeeper::load() {
  record_ = load_suite_record(store_).value_or(store::SuiteRecord());
  const bool served_before = record_.source == source_.file && record_.loaded;
  if (!served_before) record_ = {.source = source_.file};
  Look found = look(false, "");
  if (!found.suite && source_.branch) found = look(true, "");
  if (!found.suite && !served_before) throw InputError(found.problem);
  if (!found.suite && source_.branch && record_.branch == source_.branch->name) {
    try {
      found.suite = read(record_.commit);
    } catch (const InputError& error) {
      log_line(fmt::format("the last good suite no longer loads either: {}", error.what()));
    }
  }
  if (!found.suite) record_.file.clear();
  take(found);
  if (in_force_) explain_what_is_served();
}

// Someone who has just added a schedule must not wait all night for it in vain.
void SuiteKeeper::explain_what_is_served() const {
  const std::vector<store::ScheduleRecord> schedules = load_schedules(store_);
  if (schedules.empty()) log_line("no test has a schedule");
  for (const store::ScheduleRecord& schedule : schedules) {
    log_line(fmt::format("schedule {}: {}, next due at {}", schedule.name, count_of(schedule.jobs.size(), "job"),
                         format_time(*schedule.next)));
  }
  if (in_force_->purpose != Purpose::main)
    log_line("warning: this is not a clean main branch, so its runs do not enter the history");
  if (!source_.branch) return;
  const GitState own = suite::inspect_checkout(repository_.repository()).git;
  if (own.branch != in_force_->git.branch || (!own.dirty && own.commit == in_force_->git.commit)) return;
  log_line(fmt::format("warning: {} is served, and the work tree differs from it; --no-follow serves the work tree",
                       source_.branch->local_ref()));
}

void SuiteKeeper::refresh(Callback done) {
  waiting_.push_back(std::move(done));
  if (std::exchange(looking_, true)) return;
  offload_result(
      loop_, [this, commit = in_force_ ? in_force_->git.commit : ""] { return look(true, commit); },
      [this, waiting = std::exchange(waiting_, {})](const Look& found) {
        looking_ = false;
        // Posted, so that they are called even if the store fails below.
        for (const Callback& waiter : waiting) {
          if (waiter) loop_.post(waiter);
        }
        if (!waiting_.empty()) loop_.post([this] { refresh(); });
        take(found);
      });
}

app::OpenRun SuiteKeeper::start(app::Session& session, const app::SuiteInForce& suite,
                                const suite::PlanOptions& options, NewRun run) const {
  run.vars = suite.vars;
  if (source_.branch) {
    repository_.suite_at(suite.git.commit);
    run.git = suite.git;
    run.purpose = suite.purpose;
  }
  return app::start_run(session, suite.plan.again(options), std::move(run));
}

void SuiteKeeper::take(const Look& found) {
  if (found.problem != record_.problem || !in_force_) {
    const char* effect = found.suite || in_force_ ? "the last good suite stays in force" : "no suite is in force";
    if (!found.problem.empty()) log_line(fmt::format("{}; {}", found.problem, effect));
  }
  record_.problem = found.problem;
  record_.problem_commit = found.problem_commit;
  record_.problem_since =
      found.problem.empty() ? std::nullopt : std::optional(record_.problem_since.value_or(loop_.now()));
  if (found.main_commits) save_main_commits(store_, *found.main_commits);
  if (!found.suite) return save_suite_record(store_, record_);

  const app::SuiteInForce& suite = *found.suite;
  if (!in_force_ || source_.branch) {
    log_line(fmt::format("serving {} of {}", count_of(suite.plan.jobs().size(), "job"),
                         source_.branch ? fmt::format("{} at {:.12}", suite.git.branch, suite.git.commit)
                                        : source_.file.native() + ", as its folder stands"));
    for (const std::string& warning : suite.plan.warnings()) log_line("warning: " + warning);
  }
  record_.file = suite.plan.file();
  record_.branch = source_.branch ? suite.git.branch : "";
  record_.commit = suite.git.commit;
  record_.loaded = loop_.now();
  store_.transaction([&] {
    save_suite_record(store_, record_);
    adopt_plan(store_, suite.plan, loop_.now());
  });
  in_force_ = found.suite;
  changed_();
}

}  // namespace shakedown::service
