// One attempt on a cluster. Every piece of news leads to advance(), which does whatever is due, so that starting and
// attaching are the same.
#pragma once

#include <deque>

#include "backend/kubernetes/server.h"

namespace shakedown::backend::kubernetes {

class Attempt {
 public:
  Attempt(Site& site, const Launch& launch, Observer& observer);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt();

  void stop(Stop how);
  void instruct(int host, const std::string& line) { hosts_.at(host).instruct(line); }
  const std::string& pod_name(int host) const { return hosts_.at(host).pod()->name; }
  Post* post() const { return opened_.post; }
  // Null while the host has none.
  const Pod* pod(int host) const;
  // The pods whose nodes no longer answer.
  std::vector<std::string> stranded_pods() const;

 private:
  enum class Step { opening, submitting, waiting, running, reading_node_logs, collecting, ended };
  struct Opened {
    Kind kind = Kind::jobset;
    Marks marks;
    std::vector<Parcel> parcels;  // by role
    std::string shared;
    Post* post = nullptr;  // in place of `exec`
  };

  void open();
  void wake();
  void advance();
  void submit();
  void on_created(const Reply& reply);
  void review_hosts();
  void wait_for_pods();
  void deliver();
  void tell_why_it_waits();
  void start();
  void supervise();
  void dismiss_servers();
  // These are in attempt_end.cpp.
  void read_node_logs();
  void collect_shared();
  void collect_from_bucket();
  std::vector<Trouble> troubles() const;
  void end(std::optional<Trouble> trouble = std::nullopt);

  Site& site_;
  Loop& loop_;
  const Launch& launch_;
  std::string resource_;  // an exception that ends the run takes the launch away first
  Observer& observer_;
  Handle handle_;
  Step step_ = Step::opening;
  Opened opened_;
  Cluster* cluster_ = nullptr;
  const Sighting* seen_ = nullptr;
  std::vector<RolePods> roles_;
  std::deque<Host> hosts_;      // those with a runner
  std::deque<Server> servers_;  // whose numbers follow
  std::optional<Time> hosts_over_;
  std::optional<Trouble> uncollected_;
  std::unique_ptr<Errand> errand_;
  Patience patience_;
  std::optional<Trouble> whole_;  // of the workload, as it was when the first host failed
  Time in_reach_;                 // when the API server last was
  std::string waiting_for_;
  bool busy_ = false;  // on another thread
  bool stopping_ = false;
  bool announced_ = false;
  bool in_contact_ = true;
  bool failure_told_ = false;
  bool awake_ = false;
  Pending next_;
};

}  // namespace shakedown::backend::kubernetes
