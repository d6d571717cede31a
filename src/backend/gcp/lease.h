// Machines are kept only while their owner shows that it lives: data/gcp/watchdog.sh, and what feeds it.
#pragma once

#include <string>
#include <vector>

#include "backend/gcp/requests.h"
#include "backend/ssh/link.h"
#include "base/loop.h"

namespace shakedown::backend::gcp {

Duration owner_timeout_of(const JobSpec& job);
std::string startup_script(const JobSpec& job, const Order& order);

class Lease {
 public:
  Lease(Loop& loop, const JobSpec& job, ssh::Links links);

  // Now, and from now on.
  void renew();
  // For the job's record, if the machines have said that they cannot delete themselves.
  std::vector<std::string> warnings() const;

 private:
  Loop& loop_;
  const JobSpec& job_;
  ssh::Links links_;
  std::vector<Pending> calls_;  // one a link, while it is under way
  std::string lacking_;         // a permission
  Pending next_;
};

}  // namespace shakedown::backend::gcp
