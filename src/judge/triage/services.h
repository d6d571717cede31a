// What the ends of a job's services say about its failure.
#pragma once

#include <span>

#include "judge/triage/finding.h"
#include "judge/triage/hosts.h"

namespace shakedown::judge {

// A service that ended early or never got ready is the cause, and what its users then printed follows from that.
void put_services_first(const JobHosts& hosts, std::span<HostFinding> findings);
// Starts the hint with what became of the service, if the failure is one's.
void tell_of_service(const JobHosts& hosts, Failure& failure);

}  // namespace shakedown::judge
