#include "service/github/integration.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "model/names.h"
#include "service/github/announcements.h"
#include "service/github/gate.h"
#include "service/github/webhook.h"
#include "service/log.h"

namespace shakedown::service::github {
namespace {

using Variables = std::map<std::string, std::string>;

// GitHub does not send a lost delivery again by itself.
constexpr std::chrono::minutes kSurveyBetweenWebhooks(10);
// The API can be behind its own webhook.
constexpr std::chrono::seconds kSecondLookAfter(15);
constexpr std::chrono::days kTasksKept(7);
constexpr int kTriesOfGit = 3;
constexpr const char* kProblemsKey = "problems";

std::vector<std::string> variable_names() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) names.emplace_back(split(*entry, '=').front());
  return names;
}

// Carries out tasks, one at a time as GitHub asks, on whichever thread is given one.
class Courier {
 public:
  Courier(const Context& context, const Options& options)
      : options_(options),
        store_(context.store.home()),
        client_(options.credentials, options.repository, &stopping),
        gate_({options.name, context.url, options.forks, variable_names()}, client_, store_,
              Workspace(context.checkouts.repository(), context.source, context.store.home(), &stopping)) {}

  // A task stays in the store until it is done, which for one that starts a run is in conclude().
  Sequel carry_out(const Task& task, const Variables& vars) {
    try {
      Sequel sequel = perform(task, vars);
      if (!sequel.start) Ledger(store_.database()).remove(task);
      return sequel;
    } catch (const CallFailure& failure) {
      put_off(task, failure);
    } catch (const std::exception& error) {
      put_off(task, CallFailure(error.what(), 0, CallFailure::Kind::passing));
    }
    return {};
  }

  void conclude(const Task& task, const Started& started) {
    if (stopping) return;
    if (!started.run) gate_.record_obstacle(std::stoll(task.payload), started.error);
    Ledger(store_.database()).remove(task);
  }

  std::atomic<bool> stopping = false;

 private:
  Sequel perform(const Task& task, const Variables& vars) {
    const Json payload = parse_json(task.payload, task.key);
    switch (task.kind) {
      case Task::Kind::look:
        return gate_.look(payload.get<int64_t>(), vars, task.tries >= kTriesOfGit);
      case Task::Kind::survey:
        gate_.survey();
        break;
      case Task::Kind::status:
        post_status(client_, payload.get<Status>());
        break;
      case Task::Kind::comment:
        post_comment(client_, payload.get<Comment>());
        break;
      case Task::Kind::issue:
        send_issue(payload.get<Issue>());
        break;
      case Task::Kind::chat:
        send_chat(task.payload);
        break;
    }
    return {};
  }

  void send_issue(const Issue& issue) {
    Ledger ledger(store_.database());
    const std::string key = fmt::format("issue {} in {}", issue.key, lower(options_.repository));
    const Json posted = ledger.load(key);
    ledger.save(key, post_issue(client_, issue, posted.is_null() ? PostedIssue() : posted.get<PostedIssue>()));
  }

  void send_chat(const std::string& message) {
    const HttpReply reply = call_http({.method = "POST",
                                       .url = options_.credentials.chat_url,
                                       .headers = {"Content-Type: application/json"},
                                       .body = message,
                                       .cancelled = &stopping});
    if (!reply.ok()) throw failure_of(reply, "POST to SHAKEDOWN_SLACK_WEBHOOK", current_time());
  }

  void put_off(const Task& task, const CallFailure& failure) {
    if (stopping) return;
    Ledger ledger(store_.database());
    const Time now = current_time();
    if (failure.kind == CallFailure::Kind::invalid || now - task.created > kTasksKept) {
      log_line(fmt::format("GitHub: gave up on {}: {}", task.key, failure.what()));
      return ledger.remove(task);
    }
    const Duration pause = failure.pause(task.tries);
    log_line(fmt::format("GitHub: {} is tried again in {}: {}", task.key, format_duration(pause), failure.what()));
    ledger.postpone(task, now + pause);
    if (failure.kind == CallFailure::Kind::limited && task.kind != Task::Kind::chat) ledger.keep_quiet(now + pause);
  }

  Options options_;
  store::Store store_;
  Client client_;
  Gate gate_;
};

class Integration : public std::enable_shared_from_this<Integration> {
 public:
  Integration(Context& context, Options options)
      : context_(context), options_(std::move(options)), ledger_(context.store.database()) {}
  Integration(const Integration&) = delete;
  Integration& operator=(const Integration&) = delete;
  ~Integration() {
    if (courier_) courier_->stopping = true;
  }

  void start(Scheduler& scheduler) {
    context_.router.hook("/webhooks/github",
                         while_alive([this](const http::Request& request, const http::Reply& reply) {
                           reply(http::json_response({{"result", receive(request)}}));
                         }));
    if (!has_github() && !has_chat()) return;
    if (has_github() && context_.checkouts.repository().empty())
      reject("--github needs the suite to be in a clone of {}, with that as its origin", options_.repository);
    courier_ = std::make_shared<Courier>(context_, options_);
    context_.runs.on_ended(while_alive([this](const RunRecord& run) { on_ended(run); }));
    context_.on_new_suite.emplace_back(while_alive([this] { on_new_suite(); }));
    scheduler.on_no_run(while_alive([this](const Firing& firing) { on_no_run(firing); }));
    // The operator may have restarted it to mend a token.
    ledger_.make_all_due(current_time());
    if (has_github()) survey_regularly();
    wake();
  }

 private:
  bool has_github() const { return !options_.repository.empty(); }
  bool has_chat() const { return !options_.credentials.chat_url.empty(); }

  template <typename Function>
  auto while_alive(const Function& function) -> decltype(std::function(function)) {
    return [weak = weak_from_this(), function](auto&&... arguments) {
      if (const auto alive = weak.lock()) function(arguments...);
    };
  }

  const char* receive(const http::Request& request) {
    const Delivery delivery = read_delivery(request, options_.credentials.webhook_secret, options_.repository);
    if (delivery.pull == 0 && !delivery.pushed) return "ignored";
    bool is_new = false;
    context_.store.database().transaction([&] {
      is_new = ledger_.note_delivery(delivery.id, current_time());
      if (is_new && delivery.pull != 0) ledger_.queue_look(delivery.pull);
      if (is_new && delivery.moved) ledger_.queue_look(delivery.pull, kSecondLookAfter);
    });
    if (!is_new) return "repeated";
    delivery.pushed ? context_.refresh_suite() : wake();
    return "accepted";
  }

  void survey_regularly() {
    next_survey_ = context_.loop.after(options_.poll.value_or(kSurveyBetweenWebhooks), [this] { survey_regularly(); });
    ledger_.queue_survey();
    wake();
  }

  void on_ended(const RunRecord& run) {
    if (const auto* pull = run.options.as<PullRequestRun>()) {
      ledger_.queue_look(pull->number);
    } else if (!run.options.schedule().empty()) {
      const auto suite = context_.suite();
      const bool is_rerun = run.options.as<Rerun>() != nullptr;
      announce(run.id,
               [&](Problems& problems) { return record_run(problems, run, is_rerun, suite ? suite->git.commit : ""); });
    }
    wake();
  }

  void on_no_run(const Firing& firing) {
    RunId latest_run = 0;
    if (store::Query row = context_.store.database().query("SELECT id FROM runs ORDER BY id DESC LIMIT 1"); row.next())
      latest_run = row.integer(0);
    announce(0, [&](Problems& problems) { return record_no_run(problems, firing, latest_run); });
    wake();
  }

  void on_new_suite() {
    std::set<std::string> series;
    for (const suite::PlannedJob& job : context_.suite()->plan.jobs()) {
      series.insert(canonical_name(job.name));
      for (const std::string& schedule : job.schedules) series.insert(series_of_schedule(schedule));
    }
    announce(0, [&](Problems& problems) { return keep_only(problems, series); });
    wake();
  }

  void announce(RunId run, const std::function<std::vector<ProblemChange>(Problems&)>& update) {
    const auto suite = context_.suite();
    const suite::GithubSettings settings = suite ? suite->plan.github() : suite::GithubSettings();
    context_.store.database().transaction([&] {
      const Json stored = ledger_.load(kProblemsKey);
      Problems problems = stored.is_null() ? Problems() : stored.get<Problems>();
      const std::vector<ProblemChange> changes = update(problems);
      if (changes.empty()) return;
      ledger_.save(kProblemsKey, problems);
      for (const ProblemChange& change : changes) {
        if (has_github() && settings.issues) ledger_.queue(issue_for(change, settings, context_.url, run));
      }
      if (const std::string text = chat_text(changes, context_.url, run); has_chat() && !text.empty())
        ledger_.queue_chat(text);
    });
  }

  // Later, since the caller's transaction may still be open.
  void wake(Duration delay = {}) {
    next_task_ = context_.loop.after(delay, [this] { take_task(); });
  }

  void take_task() {
    if (busy_) return;
    wake(std::chrono::minutes(1));  // in case the store fails
    const std::optional<Task> task = ledger_.next_task(has_github(), has_chat());
    if (!task) return;
    if (const Time now = current_time(); task->due > now) return wake(task->due - now);
    const auto suite = context_.suite();
    const auto sequel = std::make_shared<Sequel>();
    off_the_loop([sequel, task, vars = suite ? suite->vars : Variables()](
                     Courier& courier) { *sequel = courier.carry_out(*task, vars); },
                 [this, sequel, task] { follow(*task, *sequel); });
  }

  void follow(const Task& task, const Sequel& sequel) {
    for (const RunId run : sequel.cancel) context_.runs.cancel(run, 0, "its pull request has moved on");
    if (!sequel.start) return;
    // No other task is taken meanwhile, so nothing else changes the pull request's record.
    const auto create = [courier = courier_, start = sequel.start](engine::Services& services, engine::NewRun run) {
      return start(services, std::move(run));
    };
    context_.runs.start(create, while_alive([this, task](const Started& started) {
                          off_the_loop([task, started](Courier& courier) { courier.conclude(task, started); }, [] {});
                        }));
    busy_ = true;
  }

  void off_the_loop(std::function<void(Courier&)> work, Callback done) {
    busy_ = true;
    const auto failed = std::make_shared<bool>(false);
    context_.loop.offload(
        [courier = courier_, work = std::move(work), failed] {
          try {
            work(*courier);
          } catch (const std::exception& error) {
            log_line(fmt::format("GitHub: {}", error.what()));
            *failed = true;
          }
        },
        while_alive([this, done = std::move(done), failed] {
          busy_ = false;
          wake(std::chrono::seconds(*failed ? 10 : 0));
          done();
        }));
  }

  Context& context_;
  Options options_;
  Ledger ledger_;
  std::shared_ptr<Courier> courier_;
  bool busy_ = false;
  Pending next_task_;
  Pending next_survey_;
};

}  // namespace

Pending integrate(Context& context, Scheduler& scheduler, Options options) {
  auto integration = std::make_shared<Integration>(context, std::move(options));
  integration->start(scheduler);
  return integration;
}

}  // namespace shakedown::service::github
