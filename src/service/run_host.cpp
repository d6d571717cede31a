#include "service/run_host.h"

#include <malloc.h>

#include <algorithm>

#include "base/error.h"
#include "base/escape.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/settings.h"
#include "report/history/bisection.h"
#include "report/run/reports.h"
#include "service/log.h"
#include "service/scope.h"

namespace shakedown::service {
namespace {

constexpr const char* kBisectOrigin = "bisect";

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

std::string stored_bisect_request(const engine::BisectRequest& request) {
  return dump_json({{"good", request.good},
                    {"bad", request.bad},
                    {"metric", request.metric},
                    {"trials", request.most_trials},
                    {"host_hours", request.most_host_hours}});
}

engine::BisectRequest bisect_request_in(const std::string& text) {
  const Json json = parse_json(text, "a stored bisection");
  return {json.at("good"), json.at("bad"), json.at("metric"), json.at("trials").get<std::optional<int>>(),
          json.at("host_hours").get<std::optional<double>>()};
}

void note_bisection(store::Store& store, JobId bad, const std::string& note) {
  store.database().transaction([&] {
    JobRecord job = store.load_job(bad);
    std::erase_if(job.history_notes, [](const std::string& each) { return contains(each, "bisect"); });
    job.history_notes.push_back(note);
    store.save_result(job);
  });
}

void record_bisection(store::Store& store, const judge::bisect::Answer& answer) {
  note_bisection(store, answer.bad_job, report::bisection_in_brief(answer));
  const fs::path folder = store.load_job(answer.bad_job).folder;
  if (!fs::exists(folder)) return;
  write_file(folder / "bisect.json",
             dump_json(report::bisection_json(answer, " --home " + shell_quote(store.home().native()))));
}

bool has_unfinished_job(store::Store& store, RunId run) {
  return store.database().query("SELECT 1 FROM jobs WHERE run = ? AND verdict IS NULL", run).next();
}

bool is_being_cancelled(store::Store& store, RunId run) {
  return std::ranges::count(store.cancel_requests(run), 0) > 0;
}

}  // namespace

// A run has its own store connection and back ends, as it would in a process of its own: it can be opened on a worker
// thread, and all its memory goes when it ends.
struct RunHost::Hosted {
  Hosted(RunHost& host, OnStarted done)
      : scope(host.loop_, [&host, this](const std::exception& error) { host.on_failure(*this, error); }),
        services(scope, host.store_.home(), cache_folder()),
        started(std::move(done)) {}

  Fd lock;
  Scope scope;
  engine::Services services;
  OnStarted started;  // until it is called
  RunLog log;
  std::unique_ptr<engine::Bisection> bisection;
  std::unique_ptr<engine::Run> run;
  enum class Stage { jobs, searching, ending, closed } stage = Stage::jobs;
};

RunHost::RunHost(Loop& loop, store::Store& store, std::optional<int> most_jobs,
                 std::function<std::set<std::string>()> secrets)
    : loop_(loop), store_(store), most_jobs_(most_jobs), secrets_(std::move(secrets)) {}

RunHost::~RunHost() = default;

void RunHost::start(CreateRun create, OnStarted done) {
  engine::NewRun run{.options = {.most_jobs = most_jobs_}};
  run.stored = [](store::Store& store, const RunRecord& record) {
    store.database().execute("INSERT INTO served_runs (run, origin) VALUES (?, ?)", record.id, record.options.origin());
  };
  host([create = std::move(create), run](Hosted& hosted) { return create(hosted.services, run); }, std::move(done));
}

void RunHost::bisect(const engine::BisectRequest& request, OnStarted done) {
  const auto open = [request](Hosted& hosted) -> std::optional<engine::OwnedRun> {
    store::Store& store = hosted.services.store();
    hosted.bisection = std::make_unique<engine::Bisection>(hosted.services, request);
    if (!hosted.bisection->has_work()) {
      record_bisection(store, hosted.bisection->answer());
      return std::nullopt;
    }
    engine::OwnedRun owned = hosted.bisection->open_run();
    store.database().execute("INSERT OR REPLACE INTO served_runs (run, origin, bisection) VALUES (?, ?, ?)",
                             owned.record.id, kBisectOrigin, stored_bisect_request(request));
    return owned;
  };
  host(open, std::move(done));
}

RunHost::Hosted& RunHost::host(Open open, OnStarted done) {
  Hosted& hosted = hosted_.emplace_back(*this, std::move(done));
  offload_result(
      hosted.scope, [&hosted, open = std::move(open)] { return open(hosted); },
      [this, &hosted](std::optional<engine::OwnedRun> owned) {
        const Started started{owned ? std::optional(owned->record.id) : std::nullopt};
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
  const auto open = [run](Hosted& hosted) {
    store::Store& store = hosted.services.store();
    engine::OwnedRun owned{store.load_run(run)};
    if (!is_being_cancelled(store, run)) engine::check_unfinished_jobs(hosted.services, owned.record);
    return owned;
  };
  Hosted& hosted = host(open, nullptr);
  hosted.lock = std::move(lock);
  hosted.log.run = run;
  hosted.log.on_note("re-attaching");
}

void RunHost::drive(Hosted& hosted, engine::OwnedRun owned) {
  if (owned.lock) {
    hosted.lock = std::move(owned.lock);
    hosted.log.run = owned.record.id;
    hosted.log.on_note(hosted.bisection ? "a bisection has started"
                                        : fmt::format("started, with {}", count_of(owned.record.jobs.size(), "job")));
  }
  engine::RunSettings settings = engine::settings_for(owned.record, {.compared = report::write_comparison_files});
  settings.other_secrets = secrets_();
  hosted.run = std::make_unique<engine::Run>(hosted.services, std::move(owned.record), std::move(settings), hosted.log);
  hosted.run->start([this, &hosted] { on_idle(hosted); });
}

void RunHost::on_idle(Hosted& hosted) {
  if (hosted.stage >= Hosted::Stage::ending) return;
  if (hosted.bisection && hosted.stage == Hosted::Stage::jobs && !hosted.run->is_cancelled()) {
    hosted.stage = Hosted::Stage::searching;
    const Pending until_it_has_begun = hosted.run->hold();
    return hosted.bisection->start(*hosted.run);
  }
  hosted.stage = Hosted::Stage::ending;
  RunRecord& run = hosted.run->record();
  run.ended = loop_.now();
  if (hosted.bisection) {
    record_bisection(hosted.services.store(), hosted.bisection->answer());
    store_.database().execute("UPDATE served_runs SET bisection = '' WHERE run = ?", run.id);
    hosted.bisection->close_run();
  }
  hosted.scope.offload(
      [&run] {
        if (!run.jobs.empty()) report::write_reports(run);
      },
      [this, &hosted, &run] {
        store_.end_run(run.id, *run.ended);
        hosted.log.on_note("ended");
        close(hosted);
      });
}

void RunHost::on_failure(Hosted& hosted, const std::exception& error) {
  close(hosted);
  const bool bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
  if (hosted.started) return std::exchange(hosted.started, nullptr)({.error = error.what(), .bad_input = bad_input});
  if (!hosted.bisection || !bad_input || has_unfinished_job(store_, hosted.log.run))
    return hosted.log.on_note(fmt::format("{}; its jobs are left running, and it is tried again soon", error.what()));
  // Such as a commit that git does not have: it would happen again.
  hosted.log.on_note(error.what());
  note_bisection(store_, hosted.bisection->answer().bad_job, fmt::format("the bisection stopped: {}", error.what()));
  store_.database().execute("UPDATE served_runs SET bisection = '' WHERE run = ?", hosted.log.run);
  hosted.bisection->close_run();
}

void RunHost::close(Hosted& hosted) {
  if (std::exchange(hosted.stage, Hosted::Stage::closed) == Hosted::Stage::closed) return;
  if (hosted.run) hosted.run->leave();
  hosted.scope.close([this, &hosted] {
    const RunId id = hosted.log.run;
    hosted_.remove_if([&hosted](const Hosted& each) { return &each == &hosted; });
    if (id != 0 && store_.load_run(id, false).ended) announce(store_.load_run(id));
    malloc_trim(0);
  });
}

void RunHost::announce(const RunRecord& run) {
  store::Database& database = store_.database();
  std::string bisection;
  database.transaction([&] {
    std::string origin;
    if (auto row = database.query("SELECT origin, bisection FROM served_runs WHERE run = ? AND NOT announced", run.id);
        row.next()) {
      origin = row.text(0);
      bisection = row.text(1);
    }
    if (origin.empty()) return;
    database.execute("UPDATE served_runs SET announced = 1 WHERE run = ?", run.id);
    if (origin == kBisectOrigin) return;
    for (const Listener& listener : listeners_) listener(run);
  });
  // A bisection that was cut off has only finished the trial that it was at.
  if (bisection.empty() || is_being_cancelled(store_, run.id)) return;
  bisect(bisect_request_in(bisection), [id = run.id](const Started& started) {
    if (!started.error.empty()) log_line(fmt::format("run {}: the bisection cannot go on: {}", id, started.error));
  });
}

void RunHost::tend(Duration gap) {
  next_tending_ = loop_.after(gap, [this, gap] { tend(gap); });
  std::vector<RunId> open;
  for (auto row = store_.database().query("SELECT run FROM served_runs WHERE NOT announced"); row.next();)
    open.push_back(row.integer(0));
  for (const RunId id : open) {
    if (find(id) != nullptr) continue;
    try {
      store_.load_run(id, false).ended ? announce(store_.load_run(id)) : attach(id);
    } catch (const std::exception& error) {
      log_line(fmt::format("run {}: {}", id, error.what()));
    }
  }
}

void RunHost::cancel(RunId run, JobId job, const std::string& reason) {
  store_.request_cancel(run, job);
  if (job != 0) return;
  // Later: the caller may be in a transaction, which the run's own connection would wait for.
  loop_.post([this, run, reason] {
    Hosted* hosted = find(run);
    if (hosted == nullptr) return store_.load_run(run, false).ended ? void() : attach(run);
    hosted->scope.post([hosted, reason] {
      if (hosted->run && hosted->stage < Hosted::Stage::ending) hosted->run->cancel(reason);
    });
  });
}

void RunHost::leave() {
  for (Hosted& hosted : hosted_) {
    if (hosted.run) hosted.run->leave();
  }
}

}  // namespace shakedown::service
