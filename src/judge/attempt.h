// "Green means passed": whether an attempt passed, from all that is known about it.
#pragma once

#include <optional>
#include <vector>

#include "judge/triage/triage.h"
#include "model/job_spec.h"
#include "model/measurements.h"

namespace shakedown::judge {

struct AttemptFacts {
  Circumstances circumstances;
  Failure triaged;            // from the logs and the circumstances
  Measurements measurements;  // with all the attempt's doubts
  // One a host: the stack that its workload ended with; null where that is not known.
  std::vector<const protocol::ObservedStack*> stacks;
};

// Nothing if it passed.
std::optional<Failure> judge_attempt(const JobSpec& job, const AttemptFacts& facts);
// What a workload's own files can say against a job that ended well: a non-finite loss, or tests that did not pass.
std::optional<Failure> judge_results(const Measurements& measured);

}  // namespace shakedown::judge
