// Which of a job's hosts an interruption, or a check of the logs, is about.
#pragma once

#include <string>
#include <vector>

#include "model/job_spec.h"

namespace shakedown {

// By their numbers in the whole job. All hosts for no name, and none for a name that no role has.
std::vector<int> hosts_of_role(const JobSpec& job, const std::string& role);
int hit_host(const JobSpec& job, const Interrupt& interrupt);
// Those that start again with it, in place: the others of its role. A service's hosts come back one by one.
std::vector<int> peers_of_host(const JobSpec& job, int host);

}  // namespace shakedown
