// Which machine each host of a job goes to.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/job_spec.h"

namespace shakedown::backend::ssh {

// For each host, an index into `machines`, which are the best first; or -1 where there is no room for it. Hosts are
// spread over as many machines as may be, and each role keeps to its `role_machines`. `take` is asked for each place,
// and may refuse it.
std::vector<int> seat_hosts(const JobSpec& job, const std::vector<std::string>& machines, int slots_each,
                            const std::function<bool(size_t machine)>& take);
bool fits_on(const JobSpec& job, const std::vector<std::string>& machines, int slots_each);

}  // namespace shakedown::backend::ssh
