// A host's line to host 0, by which the roles of a job wait for each other with no help from the launcher.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "protocol/attempt.h"
#include "runner/host/roles/messages.h"

namespace shakedown::runner {

// Its threads hold it, and end with the process. They wake the supervisor whenever there is news.
class Meeting {
 public:
  struct News {
    RoleTable table;
    std::string trouble;     // why host 0 cannot be heard, once that is final
    bool delivered = false;  // this host's latest stage has been sent, or nobody waits for it any more
    bool conducts = false;   // other hosts still need this one
  };

  // `own` has the ports of this host's role, if it is the first of that.
  static std::shared_ptr<Meeting> join(const AttemptSpec& spec, int host, RoleState own);

  void reach(RoleStage stage);
  News news() const;

 private:
  Meeting(AttemptSpec spec, int host, RoleState own);

  void start_conducting(const std::shared_ptr<Meeting>& self);
  void keep_in_touch();
  // Returns whether host 0 answered, once the connection has ended.
  bool converse(int socket);
  bool is_over() const;
  void send_report();

  const AttemptSpec spec_;
  mutable std::mutex mutex_;  // of all below
  HostReport own_;
  News news_;
  int socket_ = -1;
};

}  // namespace shakedown::runner
