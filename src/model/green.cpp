#include "model/green.h"

namespace shakedown {

bool is_green(std::optional<Verdict> verdict, std::optional<Sameness> comparison) {
  return verdict == Verdict::passed && comparison.value_or(Sameness::same) <= Sameness::equivalent;
}

bool is_green(const JobRecord& job) {
  return is_green(job.verdict, job.diff ? std::optional(job.diff->verdict) : std::nullopt);
}

RunVerdict verdict_of(const RunRecord& run) {
  bool any_passed = false;
  bool any_unjudged = false;
  for (const JobRecord& job : run.jobs) {
    any_passed |= job.verdict == Verdict::passed;
    if (job.quarantined && job.verdict) continue;
    if (is_broken(job.verdict)) return RunVerdict::failed;
    any_unjudged |= !is_green(job);
  }
  return any_passed && !any_unjudged ? RunVerdict::passed : RunVerdict::undecided;
}

}  // namespace shakedown
