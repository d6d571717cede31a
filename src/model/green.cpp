#include "model/green.h"

namespace shakedown {

bool is_green(std::optional<Verdict> verdict, std::optional<Sameness> comparison) {
  return verdict == Verdict::passed && comparison.value_or(Sameness::same) <= Sameness::equivalent;
}

RunVerdict verdict_of(const RunRecord& run) {
  bool any_green = false;
  bool any_unjudged = false;
  for (const JobRecord& job : run.jobs) {
    any_green |= is_green(job);
    if (job.quarantined && job.verdict) continue;
    if (is_broken(job.verdict)) return RunVerdict::failed;
    any_unjudged |= !is_green(job);
  }
  return any_green && !any_unjudged ? RunVerdict::passed : RunVerdict::undecided;
}

}  // namespace shakedown
