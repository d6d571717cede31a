// Finds free machines of an ssh target for an attempt.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "backend/ssh/errand.h"

namespace shakedown::backend::ssh {

class Pool {
 public:
  struct Member {
    std::shared_ptr<Link> link;
    std::string problem;  // at the last probe
    Time not_before;      // it was busy or had a problem
  };

  Pool(const TargetSpec& target, const Context& context);

  std::vector<Member>& members() { return members_; }
  // The hosts that a machine takes at once.
  int slots() const { return slots_; }
  std::shared_ptr<Link> link_to(const std::string& machine) const;
  // A lock in the home, so that it holds across runs and dies with its process. None if the machine is full.
  Fd take_slot(const std::string& machine) const;

  // Remembers a host's folder that could not be removed, since its job may still run.
  void abandon(const std::string& machine, const std::string& host_name) const;
  std::vector<std::string> abandoned_on(const std::string& machine) const;
  void forget_abandoned(const std::string& machine, const std::vector<std::string>& host_names) const;

 private:
  fs::path folder_for(const std::string& machine) const;

  fs::path folder_;
  std::string config_;
  int slots_;
  std::vector<Member> members_;
};

// One attempt's wait for machines, and then its hold on them.
class Seating {
 public:
  // Calls one of the two, later, and until then tells the observer why not.
  Seating(Loop& loop, Pool& pool, const Launch& launch, Observer& observer, std::function<void(Links)> placed,
          std::function<void(Failure)> refused);

 private:
  void look_after(Duration pause);
  void look();
  bool fits(const std::function<bool(const Pool::Member&)>& is_usable) const;
  std::vector<Pool::Member*> candidates() const;
  std::string why_it_waits(const std::vector<Pool::Member*>& free) const;
  void probe(Pool::Member& member, int hosts);
  void on_probed();
  bool has_waited_in_vain();

  Loop& loop_;
  Pool& pool_;
  const Launch& launch_;
  Observer& observer_;
  std::function<void(Links)> placed_;
  std::function<void(Failure)> refused_;
  std::vector<Fd> slots_;
  Links links_;
  std::vector<Pending> pending_;
  int unanswered_ = 0;
  bool all_fit_ = true;
  std::optional<Time> short_since_;  // of machines that work
};

}  // namespace shakedown::backend::ssh
