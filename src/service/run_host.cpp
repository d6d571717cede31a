#include "service/run_host.h"

#include <malloc.h>

#include <algorithm>

#include "app/bisect.h"
#include "app/driver.h"
#include "app/resume.h"
#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/log.h"
#include "base/text.h"
#include "model/bisection.h"
#include "report/history/bisection.h"
#include "service/scope.h"
#include "store/serving/served_runs.h"

namespace shakedown::service {
namespace {

class RunLog final : public RunListener {
 public:
  void on_note(const std::string& text) override { log_line(fmt::format("run {}: {}", run, text)); }
  void on_progress(const JobRecord&, const JobProgress&) override {}
  void on_retry(const JobRecord& job) override { on_note(job.spec.name + " is tried again"); }
  void on_finished(const JobRecord& job) override {
    on_note(fmt::format("job {}, {}: {}{}", job.id, job.spec.name, name_of(*job.verdict),
                        job.failure ? fmt::format(" ({})", name_of(job.failure->cause)) : ""));
  }

  RunId run = 0;
};

void note_search(store::Store& store, RunId run, JobId bad, const std::string& note) {
  store.transaction([&] {
    JobRecord job = store.load_job(bad);
    app::note_bisection(store, job, note);
    end_search(store, run);
  });
}

void tell_the_bad_job(store::Store& store, RunId run, const BisectionAnswer& answer) {
  const fs::path folder = store.load_job(answer.bad_job).folder;
  if (fs::exists(folder))
    write_file(folder / "bisect.json",
               dump_json(report::bisection_json(answer, " --home " + shell_quote(store.home().native()))));
  note_search(store, run, answer.bad_job, report::bisection_in_brief(answer));
}

}  // namespace

// A run has its own store connection and back ends, as it would in a process of its own: it can be opened on a worker
// thread, and all its memory goes when it ends.
struct RunHost::Hosted {
  Hosted(RunHost& host, app::OnStarted done)
      : scope(host.loop_, [&host, this](const std::exception& error) { host.on_failure(*this, error); }),
        session(scope, host.store_.home()),
        started(std::move(done)) {}

  Fd lock;
  Scope scope;
  app::Session session;
  app::OnStarted started;  // until it is called
  RunLog log;
  std::optional<app::Search> search;
  std::optional<app::Driver> driver;
  bool closed = false;
};

RunHost::RunHost(Loop& loop, store::Store& store, std::optional<int> most_jobs,
                 std::function<std::set<std::string>()> secrets, Listener ended)
    : loop_(loop), store_(store), most_jobs_(most_jobs), secrets_(std::move(secrets)), ended_(std::move(ended)) {}

RunHost::~RunHost() = default;

void RunHost::start(app::CreateRun create, app::OnStarted done) {
  const auto open = [create = std::move(create), most_jobs = most_jobs_](Hosted& hosted) {
    const auto stored = [&hosted](const RunRecord& run) { add_served_run(hosted.session.store(), run); };
    return create(hosted.session, {.options = {.most_jobs = most_jobs}, .stored = stored});
  };
  host(open, std::move(done));
}

void RunHost::bisect(const BisectRequest& request, app::OnStarted done) {
  const auto open = [request](Hosted& hosted) {
    store::Store& store = hosted.session.store();
    std::optional<app::OpenRun> run = hosted.search.emplace(hosted.session, request).open();
    if (run) {
      add_served_run(store, run->record, request);
      return run;
    }
    app::record_bisection(store, std::nullopt, hosted.search->answer(), true);
    tell_the_bad_job(store, 0, hosted.search->answer());
    return run;
  };
  host(open, std::move(done));
}

RunHost::Hosted& RunHost::host(Open open, app::OnStarted done) {
  Hosted& hosted = hosted_.emplace_back(*this, std::move(done));
  offload_result(
      hosted.scope, [&hosted, open = std::move(open)] { return open(hosted); },
      [this, &hosted](std::optional<app::OpenRun> owned) {
        const app::Started started{owned ? std::optional(owned->record.id) : std::nullopt};
        if (hosted.started) loop_.post([started, tell = std::exchange(hosted.started, nullptr)] { tell(started); });
        owned ? drive(hosted, std::move(*owned)) : close(hosted);
      });
  return hosted;
}

RunHost::Hosted* RunHost::find(RunId run) {
  const auto found = std::ranges::find(hosted_, run, [](const Hosted& hosted) { return hosted.log.run; });
  return found == hosted_.end() ? nullptr : &*found;
}

// The lock is taken at once, since the run's claims on capacity count only while it has an owner.
void RunHost::attach(RunId run) {
  Fd lock = store_.is_owned(run) ? Fd() : store_.take_over(run);
  if (!lock || store_.load_run(run, false).ended) return;
  Hosted& hosted = host([run](Hosted& it) { return app::resume_run(it.session, run, {}); }, nullptr);
  hosted.lock = std::move(lock);
  hosted.log.run = run;
  hosted.log.on_note("re-attaching");
}

void RunHost::drive(Hosted& hosted, app::OpenRun owned) {
  if (owned.lock) {
    hosted.lock = std::move(owned.lock);
    hosted.log.run = owned.record.id;
    hosted.log.on_note(hosted.search ? "a bisection has started"
                                     : fmt::format("started, with {}", count_of(owned.record.jobs.size(), "job")));
  }
  app::DriverOptions options{.other_secrets = secrets_()};
  options.searched = [&hosted] { tell_the_bad_job(hosted.session.store(), hosted.log.run, hosted.search->answer()); };
  hosted.driver.emplace(hosted.session, std::move(owned), hosted.log, std::move(options));
  hosted.driver->start([this, &hosted] {
    hosted.log.on_note("ended");
    close(hosted);
  });
}

void RunHost::on_failure(Hosted& hosted, const std::exception& error) {
  close(hosted);
  const bool bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
  if (hosted.started) return std::exchange(hosted.started, nullptr)({.error = error.what(), .bad_input = bad_input});
  bool given_up = false;
  if (bad_input && hosted.driver && hosted.search) {
    store::Store& store = hosted.session.store();
    const std::string note = fmt::format("the bisection stopped: {}", error.what());
    store.transaction([&] {
      given_up = hosted.driver->give_up_search();
      if (given_up) note_search(store, hosted.log.run, hosted.search->answer().bad_job, note);
    });
  }
  hosted.log.on_note(
      fmt::format("{}{}", error.what(), given_up ? "" : "; its jobs are left running, and it is tried again soon"));
}

void RunHost::close(Hosted& hosted) {
  if (std::exchange(hosted.closed, true)) return;
  if (hosted.driver) hosted.driver->leave();
  hosted.scope.close([this, &hosted] {
    const RunId id = hosted.log.run;
    hosted_.remove_if([&hosted](const Hosted& each) { return &each == &hosted; });
    if (id != 0 && store_.load_run(id, false).ended) announce(store_.load_run(id));
    malloc_trim(0);
  });
}

void RunHost::announce(const RunRecord& run) {
  std::optional<BisectRequest> search;
  store_.transaction([&] {
    if (!mark_announced(store_, run.id)) return;
    search = unfinished_search(store_, run.id);
    ended_(run);
  });
  // A bisection that was cut off has only finished the trial that it was at.
  if (!search || std::ranges::count(store_.cancel_requests(run.id), 0) > 0) return;
  bisect(*search, [id = run.id](const app::Started& started) {
    if (!started.error.empty()) log_line(fmt::format("run {}: the bisection cannot go on: {}", id, started.error));
  });
}

void RunHost::tend(Duration gap) {
  next_tending_ = loop_.after(gap, [this, gap] { tend(gap); });
  for (const RunId id : unannounced_runs(store_)) {
    if (find(id) != nullptr) continue;
    try {
      store_.load_run(id, false).ended ? announce(store_.load_run(id)) : attach(id);
    } catch (const std::exception& error) {
      log_line(fmt::format("run {}: {}", id, error.what()));
    }
  }
}

void RunHost::cancel(RunId run, JobId job, const std::string& reason) {
  store_.request_cancel(run, job, reason);
  if (job != 0) return;
  // Later: the caller may be in a transaction, which the run's own connection would wait for.
  loop_.post([this, run, reason] {
    Hosted* hosted = find(run);
    if (hosted == nullptr) return store_.load_run(run, false).ended ? void() : attach(run);
    hosted->scope.post([hosted, reason] {
      if (hosted->driver) hosted->driver->cancel(reason);
    });
  });
}

void RunHost::leave() {
  for (Hosted& hosted : hosted_) {
    if (hosted.driver) hosted.driver->leave();
  }
}

}  // namespace shakedown::service
