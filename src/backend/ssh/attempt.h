// One attempt on machines that have been found for it: staged on all, started on all, followed and collected.
#pragma once

#include <map>
#include <set>

#include "backend/backend.h"
#include "backend/ssh/steps.h"
#include "model/roles.h"

namespace shakedown::backend::ssh {

class Attempt {
 public:
  // One link for each host.
  Attempt(const Context& context, const Launch& launch, Observer& observer, Links links);

  // Goes on from wherever an earlier process got to.
  void begin();
  void stop(Stop how);
  void instruct(int host, const std::string& line);
  // The host's machine is known to be gone. No effect once its files are in.
  void lose(int host, const Failure& why);

  const std::set<int>& lost_hosts() const { return lost_; }

 private:
  using Then = std::function<void(const Reply&)>;
  struct Host {
    Probe probe;
    bool done = false;
    bool followed_again = false;
    Pending errand;
    std::vector<Pending> requests;
  };

  void probe(int host);
  void put_runner(int host);
  void stage(int host);
  void start_all();
  void follow(int host);
  void collect(int host);
  void keep_result(int host, const Report& report);
  void fail(int host, Failure failure);
  void finish(int host, bool well);
  void end_when_idle();
  void collect_shared();
  void end(std::optional<Failure> failure);

  void announce_start();
  void request(int host, const std::string& line);
  void note_contact(int host, bool heard);
  Errand errand_for(int host, const Script& script, Then then);
  // `then` gets the failure, if there is one.
  void fetch(int host, const std::string& from, const std::vector<std::string>& files, const fs::path& to,
             const std::function<void(std::optional<Failure>)>& then);
  // Runs on another thread. `then` gets the text of what `work` threw, or none.
  void offload(Callback work, std::function<void(const std::string&)> then);
  Script script() const { return Script(launch_.job.where.target); }
  const Machine& machine(int host) const { return links_[host]->machine(); }
  const Launch& role_of(int host) const { return roles_[role_of_host(launch_.job, host)]; }
  int count() const { return static_cast<int>(hosts_.size()); }

  const Context& context_;
  const Launch& launch_;
  Observer& observer_;
  Links links_;
  std::vector<Host> hosts_;
  std::vector<Launch> roles_;
  std::string shared_;
  std::vector<Input> staging_;            // one for each role
  std::map<std::string, Input> runners_;  // by architecture
  std::string coordinator_;               // set from just before the first host starts
  std::string stop_request_;
  int staged_ = 0;
  int done_ = 0;
  int offloaded_ = 0;
  bool prepared_ = false;
  bool announced_ = false;
  bool ending_ = false;
  std::set<int> lost_;
  std::set<int> unheard_;
  std::vector<Failure> reported_;
};

}  // namespace shakedown::backend::ssh
