// One attempt on this machine, from leasing its stack to the end of its last process.
#pragma once

#include <deque>
#include <map>

#include "backend/backend.h"
#include "backend/local/host_process.h"
#include "backend/local/machine.h"
#include "backend/local/port.h"
#include "stack/image/container.h"

namespace shakedown::backend {

// Starting and attaching are the same: each step is skipped where the attempt's folder shows that it was done.
class LocalAttempt {
 public:
  LocalAttempt(const Context& context, LocalMachine& machine, const Launch& launch, Observer& observer);

  void begin();
  void stop(Stop how);
  void instruct(int host, const std::string& line);

 private:
  void prepare();
  protocol::AttemptSpec spec_of(const Launch& role) const;
  // Null for a host that runs in no container.
  const stack::ContainerRuntime* runtime_of(int host) const;
  void start_hosts();
  stack::Container container_of(int host) const;
  void on_host_ended(int host);
  void clean_up_after(int host);
  void end_if_last();

  const Context& context_;
  LocalMachine& machine_;
  const Launch& launch_;
  Observer& observer_;
  std::vector<std::string> images_;                            // one for each role; empty where its stack is none
  std::map<std::string, stack::ContainerRuntime> containers_;  // by image
  ReservedPort port_;
  std::deque<HostProcess> hosts_;
  int running_ = 0;
  bool stopping_ = false;
  Ending ending_;
};

}  // namespace shakedown::backend
