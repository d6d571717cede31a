#include "unit/engine/simulation.h"

#include <algorithm>

#include "base/sort.h"

namespace shakedown::testing {
namespace {

class SimulatedBackend final : public backend::Backend {
 public:
  SimulatedBackend(Loop& loop, Cluster& cluster) : loop_(loop), cluster_(cluster) {}

  void check(const JobSpec&) override {}
  std::vector<backend::Examination> examine() override { return {}; }
  std::vector<std::string> sweep(bool) override { return {}; }
  std::string shared_place(const JobSpec&, const fs::path& folder) const override { return folder; }
  std::string manifest(const backend::Launch&) const override { return ""; }

  void submit(const backend::Launch& launch, backend::Observer& observer) override {
    if (cluster_.resources.contains(launch.resource)) throw std::logic_error("submitted twice");
    attach(launch, observer);
  }

  void attach(const backend::Launch& launch, backend::Observer& observer) override {
    cluster_.resources.try_emplace(launch.resource,
                                   Cluster::Resource{launch.job.name, launch.job.where.total_hosts(), launch.avoid,
                                                     cluster_.fate(launch.job.name, launch.attempt), loop_.now()});
    int hosts = 0;
    for (const auto& [name, resource] : cluster_.resources) hosts += resource.released ? 0 : resource.hosts;
    cluster_.most_hosts_at_once = std::max(cluster_.most_hosts_at_once, hosts);
    watched_[launch.resource].observer = &observer;
    plan_events(launch);
  }

  void stop(const backend::Launch& launch, backend::Stop how) override {
    Cluster::Resource& resource = cluster_.resources.at(launch.resource);
    resource.stopped = resource.stopped.value_or(loop_.now());
    resource.stacks_asked |= how == backend::Stop::with_stack_dumps;
    plan_events(launch);
  }

  void instruct(const backend::Launch&, int, const std::string&) override {}

  Program enter(const backend::Launch&, std::vector<std::string> command, bool) override {
    return {std::move(command)};
  }

  void release(const backend::Launch& launch, backend::Released done) override {
    cluster_.resources.at(launch.resource).released = true;
    loop_.post([done = std::move(done)] { done(""); });
  }

 private:
  struct Watched {
    backend::Observer* observer = nullptr;
    bool started = false;
    std::vector<Pending> events;
  };

  void plan_events(const backend::Launch& launch) {
    const Cluster::Resource& resource = cluster_.resources.at(launch.resource);
    Watched& watched = watched_[launch.resource];
    const auto at = [&](Time time, Callback event) {
      watched.events.push_back(loop_.after(std::max(time - loop_.now(), Duration(0)), std::move(event)));
    };
    const Time start = resource.submitted + resource.fate.queued;
    const Time end = std::min(start + resource.fate.runs, resource.stopped.value_or(Time::max()));
    watched.events.clear();
    if (start <= end && !watched.started) at(start, [&] { begin(launch, resource, watched); });
    if (const auto early = resource.fate.last_host_ends; early && !resource.stopped) {
      at(start + *early, [&] { watched.observer->on_host_failed(); });
    }
    at(end, [&, start, end] { finish(launch, resource, start, end, *watched.observer); });
  }

  static void begin(const backend::Launch& launch, const Cluster::Resource& resource, Watched& watched) {
    std::vector<std::string> machines;
    machines.reserve(resource.hosts);
    for (int host = 0; host < resource.hosts; ++host) machines.push_back("m" + std::to_string(host));
    if (!resource.fate.log.empty()) write_file(launch.folder / protocol::log_name(0), resource.fate.log);
    watched.started = true;
    write_file(launch.folder / protocol::kSpecName, "");
    watched.observer->on_started(machines);
  }

  static void finish(const backend::Launch& launch, const Cluster::Resource& resource, Time start, Time end,
                     backend::Observer& observer) {
    const Fate& fate = resource.fate;
    const bool cut = end < start + fate.runs;
    for (int host = 0; host < resource.hosts && start <= end; ++host) {
      const bool last = host == resource.hosts - 1;
      const bool stopped = cut && !(last && fate.last_host_ends);
      const protocol::HostResult result{
          .status = stopped ? 143
                    : last  ? fate.status
                            : 0,
          .stopped_by = stopped ? protocol::StoppedBy::engine : protocol::StoppedBy::nobody,
          .started_ms = start.time_since_epoch().count(),
          .ended_ms = end.time_since_epoch().count()};
      write_file(launch.folder / protocol::result_name(host), protocol::encode(result));
    }
    backend::Ending ending;
    if (fate.reported && !cut)
      ending.reported.push_back(
          {.cause = *fate.reported, .host = resource.hosts - 1, .evidence = {{"", 0, "said the cluster"}}});
    observer.on_ended(ending);
  }

  Loop& loop_;
  Cluster& cluster_;
  std::map<std::string, Watched> watched_;
};

struct Silence final : RunListener {
  void on_note(const std::string&) override {}
  void on_progress(const JobRecord&, const JobProgress&) override {}
  void on_retry(const JobRecord&) override {}
  void on_finished(const JobRecord&) override {}
};

}  // namespace

void SimulatedLoop::run() {
  const Time give_up = now_ + std::chrono::hours(1);
  for (; !stopped_ && callbacks_left_ > 0; --callbacks_left_) {
    if (events_.empty() || now_ > give_up) throw std::logic_error("the run never finishes");
    const auto event = events_.extract(events_.begin());
    now_ = event.key();
    event.mapped()();
  }
}

Pending SimulatedLoop::after(Duration delay, Callback callback) {
  Pending pending = std::make_shared<bool>();
  events_.emplace(now_ + delay, [alive = std::weak_ptr(pending), callback = std::move(callback)] {
    if (!alive.expired()) callback();
  });
  return pending;
}

void SimulatedLoop::offload(Callback work, Callback done) {
  post([this, work = std::move(work), done = std::move(done)] {
    work();
    post(done);
  });
}

std::vector<Cluster::Resource> Cluster::attempts_of(const std::string& job) const {
  std::vector<Resource> found;
  for (const auto& [name, resource] : resources) {
    if (resource.job == job) found.push_back(resource);
  }
  sort_by(found, [](const Resource& resource) { return resource.submitted; });
  return found;
}

Simulation::Simulation(const std::string& tests, const std::string& head)
    : folder_(fs::exists("/dev/shm") ? "/dev/shm" : fs::temp_directory_path()) {
  write_file(folder_.path() / "shakedown.yaml", "version: 1\n" + head + "\ntests:\n" + tests);
}

bool Simulation::run(size_t most_callbacks) {
  SimulatedLoop loop(now);
  engine::Services services(loop, folder_.path() / "home", folder_.path() / "cache");
  services.make_backend = [&](const auto&, const auto&) { return std::make_unique<SimulatedBackend>(loop, cluster); };
  services.prepare_stack = [this](const JobSpec& job, const auto&) { return prepare(job); };
  store::OwnedRun owned = run_ ? *engine::take_over_run(services, *run_)
                               : engine::create_run(services, suite::load_plan(folder_.path(), {.now = now}), {});
  run_ = owned.record.id;
  Silence listener;
  engine::Run run(services, std::move(owned.record), settings, listener);
  const Pending cancelling = cancel_after ? loop.after(*cancel_after, [&] { run.cancel("by the test"); }) : nullptr;
  bool finished = false;
  run.start([&] {
    finished = true;
    loop.stop();
  });
  loop.die_after(most_callbacks);
  loop.run();
  now = loop.now();
  return finished;
}

RunRecord Simulation::record() const { return store::Store(folder_.path() / "home").load_run(*run_); }

JobRecord Simulation::job(const std::string& name) const {
  for (const JobRecord& job : record().jobs) {
    if (job.spec.name == name) return job;
  }
  throw std::logic_error("no job " + name);
}

}  // namespace shakedown::testing
