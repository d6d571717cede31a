#include "service/service.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "app/plans.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "base/url.h"
#include "github/integration.h"
#include "model/planned_job.h"
#include "service/actions.h"
#include "service/http/server.h"
#include "service/http/session.h"
#include "service/prometheus.h"
#include "service/reruns.h"
#include "service/scope.h"
#include "service/sharing.h"
#include "service/suite_keeper.h"
#include "service/upkeep.h"
#include "service/views/routes.h"
#include "suite/schedule.h"

namespace shakedown::service {
namespace {

constexpr Duration kBetweenCollections = std::chrono::hours(1);

Fd lock_home(const fs::path& home) {
  make_folders(home / "serve");
  Fd lock = try_lock_file(home / "serve/lock");
  if (!lock) reject("another `shakedown serve` is using {}; stop it, or give this one its own --home", home.native());
  return lock;
}

std::string kept_token(const fs::path& file) {
  std::string token(trim(read_file_if_exists(file).value_or("")));
  if (token.empty()) write_file(file, (token = random_hex(48)) + '\n', 0600);
  return token;
}

http::Guard guard_for(const Settings& settings, const http::Listener& listener) {
  http::Guard guard{
      .token = settings.token, .upload_token = settings.upload_token, .loopback_only = listener.is_loopback};
  for (const std::string& host : settings.hosts) guard.hosts.push_back(http::host_in(host));
  if (const auto address = parse_web_address(settings.url)) {
    guard.origin = lower(address->origin);
    guard.hosts.push_back(address->host);
  }
  // Another name means that a proxy lets other machines in.
  const bool is_private = listener.is_loopback && std::ranges::all_of(guard.hosts, [](const std::string& host) {
                            return host == "localhost" || host == "127.0.0.1" || host == "[::1]";
                          });
  guard.open_reading = is_private || settings.public_reading;
  guard.hosts.push_back(listener.host);
  return guard;
}

class Service {
 public:
  Service(const Settings& settings, const std::string& url)
      : settings_(settings),
        store_(settings.home),
        lock_(lock_home(settings.home)),
        repository_(settings.suite, settings.home),
        keeper_(
            loop_, store_, repository_,
            {settings.suite, settings.vars, settings.follow ? repository_.find_branch(settings.branch) : std::nullopt},
            [this] { loop_.post([this] { on_new_suite(); }); }),
        runs_(
            loop_, store_, settings.most_jobs,
            [this] { return keeper_.in_force() ? keeper_.in_force()->secrets : std::set<std::string>(); },
            [this](const RunRecord& run) { github_.on_ended(run); }),
        scheduler_(loop_, store_, settings.catch_up,
                   {[this](Callback done) { keeper_.refresh(std::move(done)); },
                    std::bind_front(&Service::start_schedule, this)}),
        github_({.loop = loop_,
                 .store = store_,
                 .clone = repository_.repository(),
                 .source = settings.suite,
                 .url = url,
                 .suite = [this] { return keeper_.in_force(); },
                 .refresh_suite = [this] { keeper_.refresh(); },
                 .start_run = std::bind_front(&RunHost::start, &runs_),
                 .cancel_run = [this](RunId run, const std::string& reason) { runs_.cancel(run, 0, reason); }},
                settings.github) {
    scheduler_.on_no_run([this](const store::Firing& firing) { github_.on_no_run(firing); });
  }

  void run(http::Listener listener, const http::Guard& guard, const Callback& ready) {
    keeper_.load();
    add_own_routes(guard);
    add_action_routes(router_, store_, runs_, scheduler_, github_);
    add_rerun_routes(router_, {loop_, store_, repository_, keeper_, runs_});
    add_sharing_routes(router_, loop_, settings_.home, repository_, keeper_);
    views::add_view_routes(router_);
    github_.start();
    std::vector<Pending> signals;
    for (const int number : {SIGINT, SIGTERM}) signals.push_back(loop_.on_signal(number, [this] { loop_.stop(); }));
    signals.push_back(loop_.on_signal(SIGHUP, [this] { keeper_.refresh(); }));
    runs_.tend(std::min<Duration>(settings_.poll, std::chrono::seconds(30)));
    loop_.post([this] { scheduler_.wake(); });
    loop_.post([this] { poll_suite(); });
    if (settings_.retention) loop_.post([this] { collect_garbage(); });
    const http::Server server(std::move(listener), {guard, settings_.home, settings_.patience}, router_, loop_,
                              responses_);
    loop_.post(ready);
    loop_.run();
    leave();
  }

  // Offloaded work refers to the members.
  ~Service() { loop_.abandon_work(); }

 private:
  void add_own_routes(const http::Guard& guard) {
    // On the loop, so that it fails when that is stuck.
    router_.add({"GET", "/healthz", http::Access::anyone, nullptr, [this](const auto&, const http::Reply& reply) {
                   try {
                     load_suite_record(store_);
                     reply(http::json_response({{"status", "ok"}}));
                   } catch (const std::runtime_error&) {
                     reply(http::json_response({{"status", "the store cannot be read"}}, 503));
                   }
                 }});
    router_.read("/metrics", [this](const http::Request&, store::Store& store) {
      return http::Response{200, "text/plain; version=0.0.4; charset=utf-8", prometheus_text(store, responses_)};
    });
    http::add_session_routes(router_, guard);
    router_.change("/api/v1/suite/refresh", [this](const auto&, const http::Reply& reply) {
      keeper_.refresh([reply] { reply(http::json_response(Json::object(), 202)); });
    });
    router_.hook("/webhooks/github", [this](const http::Request& request, const http::Reply& reply) {
      const github::Webhook webhook{request.header("x-github-event"), request.header("x-github-delivery"),
                                    request.header("x-hub-signature-256"), request.body};
      try {
        reply(http::json_response({{"result", github_.receive(webhook)}}));
      } catch (const github::NotSigned& error) {
        reply(http::error_response(401, error.what()));
      }
    });
  }

  void on_new_suite() {
    scheduler_.wake();
    loop_.post([this] { github_.on_new_suite(); });
  }

  void poll_suite() {
    keeper_.refresh([this] { next_poll_ = loop_.after(settings_.poll, [this] { poll_suite(); }); });
  }

  void start_schedule(const std::string& name, const std::optional<store::Firing>& firing, app::OnStarted done) {
    const auto create = [this, name, firing, suite = keeper_.in_force()](app::Session& session, NewRun run) {
      if (!suite) reject("no suite is in force, since it does not load");
      suite::PlanOptions options{.now = firing ? firing->due : current_time()};
      for (const PlannedJob& job : suite->plan.jobs()) {
        if (std::ranges::count(job.schedules, name) > 0) options.names.push_back(job.name);
      }
      if (options.names.empty()) reject("no test has this schedule any more");
      run.options.kind = ScheduledRun{name};
      run.options.compile_only = suite::is_compile_only_schedule(name);
      run.stored = [&session, first = run.stored, ran = firing](const RunRecord& record) mutable {
        first(record);
        if (!ran) return;
        ran->run = record.id;
        save_firing(session.store(), *ran);
      };
      return keeper_.start(session, *suite, options, std::move(run));
    };
    runs_.start(create, std::move(done));
  }

  void collect_garbage() {
    next_collection_ = loop_.after(kBetweenCollections, [this] { collect_garbage(); });
    if (std::exchange(collecting_, true)) return;
    const auto collect = [this, suite = keeper_.in_force()] {
      app::Session session(loop_, settings_.home);
      clean_up(session, *settings_.retention, suite.get(), repository_);
    };
    loop_.offload(collect, [this] { collecting_ = false; });
  }

  void leave() {
    log_line("stopping; running jobs go on, and the next start re-attaches to them");
    // A kill loses nothing either, so a call that hangs need not be waited for.
    std::thread([] {
      std::this_thread::sleep_for(std::chrono::seconds(10));
      _exit(0);
    }).detach();
    github_.leave();
    keeper_.leave();
    runs_.leave();
  }

  const Settings& settings_;
  std::unique_ptr<Loop> whole_loop_ = make_loop();
  Scope loop_{*whole_loop_, [](const std::exception& error) { log_line(fmt::format("error: {}", error.what())); }};
  store::Store store_;
  Fd lock_;
  Repository repository_;
  SuiteKeeper keeper_;
  RunHost runs_;
  Scheduler scheduler_;
  http::Router router_;
  http::ResponseCounts responses_{};
  github::Integration github_;
  Pending next_poll_;
  Pending next_collection_;
  bool collecting_ = false;
};

}  // namespace

void serve(const Settings& settings, const std::function<void(const Serving&)>& ready) {
  // Otherwise each thread keeps a heap of its own, and with it the most that it ever needed.
  mallopt(M_ARENA_MAX, 2);
  http::Listener listener = http::listen_on(settings.listen, !settings.token.empty());
  http::Guard guard = guard_for(settings, listener);
  Serving serving{fmt::format("http://{}:{}", listener.host, listener.port)};
  serving.url = settings.url.empty() ? serving.address : settings.url;
  // Bad input leaves no home behind.
  if (!store::Store::exists(settings.home) && !fs::exists(settings.suite) && settings.branch.empty())
    app::load_checked_plan(settings.suite, {});
  Service service(settings, serving.url);
  if (guard.token.empty()) guard.token = kept_token(serving.token_file = settings.home / "serve/token");
  service.run(std::move(listener), guard, [&] { ready(serving); });
}

}  // namespace shakedown::service
