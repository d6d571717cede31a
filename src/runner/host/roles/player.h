// One host's part in a job with roles: it meets the others, waits its turn, and as a service is stopped after them.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "runner/host/roles/meeting.h"
#include "runner/host/roles/readiness.h"
#include "runner/host/supervisor.h"

namespace shakedown::runner {

// Its members are called in this order. Those that return false have put the reason into the result.
class RolePlayer {
 public:
  // While it waits, it calls `look` now and then.
  RolePlayer(AttemptSpec& spec, int host, Supervisor& supervisor, Log& log, HostResult& result,
             std::function<void()> look);

  // Adds the roles' addresses to `variables`, and gives the specification the role's own coordinator.
  bool meet(Variables& variables);
  // After `setup`.
  bool await_turn();
  // Before each start of `run`, and after the runner's own lines. A service must then get ready, or get ready again.
  void note_start();
  // Once `run` has ended or will never start, and before what is left of it is stopped.
  void finish();
  // Host 0 stays for as long as the others need it.
  void linger();

 private:
  const RolePart& part() const { return spec_.cast.roles[spec_.cast.role]; }
  bool is_first() const { return host_ == spec_.cast.first_host; }
  bool listens() const { return is_first() && (part().ready.port || !part().ready.http.empty()); }
  bool await(const std::function<bool(const RoleTable&)>& condition);
  bool may_start(const RoleTable& table) const;
  // Returns whether the service is to be stopped.
  bool tend_service();
  void judge_service();
  std::string lack() const;
  void end_as(RoleEnd end, std::string trouble);

  AttemptSpec& spec_;
  int host_;
  Supervisor& supervisor_;
  Log& log_;
  HostResult& result_;
  std::function<void()> look_;
  std::shared_ptr<Meeting> meeting_;
  std::string endpoint_;                   // of its own role
  std::optional<ReadinessWatch> unready_;  // a service's, from its start until it is ready
  int64_t started_ms_ = 0;
  bool is_restarted_ = false;
  int64_t failure_heard_ms_ = 0;
};

}  // namespace shakedown::runner
