// A loop with a made-up clock and a back end with made-up hosts, so that hours of faults run in milliseconds.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "engine/new_run.h"
#include "engine/run.h"
#include "model/stack/prepared.h"

namespace shakedown::testing {

class SimulatedLoop final : public Loop {
 public:
  explicit SimulatedLoop(Time start) : now_(start) {}

  // run() returns after this many more callbacks, as if the process had been killed there.
  void die_after(size_t callbacks) { callbacks_left_ = callbacks; }

  Time now() const override { return now_; }
  void run() override;
  void stop() override { stopped_ = true; }
  void post(Callback callback) override { events_.emplace(now_, std::move(callback)); }
  Pending after(Duration delay, Callback callback) override;
  Pending when_readable(int, Callback) override { return nullptr; }
  Pending on_signal(int, Callback) override { return nullptr; }
  void offload(Callback work, Callback done) override;
  void abandon_work() override {}

 private:
  Time now_;
  std::multimap<Time, Callback> events_;
  size_t callbacks_left_ = SIZE_MAX;
  bool stopped_ = false;
};

// How one attempt goes, if nobody stops it.
struct Fate {
  Duration queued{};
  Duration runs = std::chrono::seconds(1);
  std::string log;                         // host 0 prints it at the start
  int status = 0;                          // of the last host
  std::optional<Duration> last_host_ends;  // before the others
  std::optional<Cause> reported;
};

// What lives on when the engine is killed.
struct Cluster {
  struct Resource {
    std::string job;
    int hosts = 1;
    std::vector<std::string> avoid;
    Fate fate;
    Time submitted;
    std::optional<Time> stopped;
    bool stacks_asked = false;
    bool released = false;
  };

  std::function<Fate(const std::string& job, int attempt)> fate = [](const std::string&, int) { return Fate(); };
  std::map<std::string, Resource> resources;
  int most_hosts_at_once = 0;

  std::vector<Resource> attempts_of(const std::string& job) const;
};

// A suite in a folder of its own, run on a Cluster.
class Simulation {
 public:
  // `tests` is the YAML below `tests:`; `head` is what comes before.
  explicit Simulation(const std::string& tests, const std::string& head = "");

  // Starts the run, or resumes it. Returns whether it finished within this many callbacks.
  bool run(size_t most_callbacks = SIZE_MAX);
  JobRecord job(const std::string& name) const;
  RunRecord record() const;

  Cluster cluster;
  engine::RunSettings settings{.most_jobs = 2};
  std::function<PreparedStack(const JobSpec&)> prepare = [](const JobSpec&) { return PreparedStack(); };
  std::optional<Duration> cancel_after;
  Time now = *parse_date("2027-01-15");

 private:
  TempFolder folder_;
  std::optional<RunId> run_;
};

}  // namespace shakedown::testing
