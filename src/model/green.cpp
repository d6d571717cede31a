#include "model/green.h"

#include <algorithm>
#include <set>
#include <string_view>

namespace shakedown {

bool is_green(std::optional<Verdict> verdict, std::optional<Sameness> comparison) {
  return verdict == Verdict::passed && comparison.value_or(Sameness::same) <= Sameness::equivalent;
}

bool is_expected_failure(const JobRecord& job) {
  return job.verdict == Verdict::failed && job.failure &&
         std::ranges::count(job.spec.checks.may_fail, name_of(job.failure->cause)) > 0;
}

RunVerdict verdict_of(const RunRecord& run) {
  std::set<std::string_view> green_tests;
  for (const JobRecord& job : run.jobs) {
    if (is_green(job)) green_tests.insert(job.spec.test);
  }
  bool any_unjudged = false;
  for (const JobRecord& job : run.jobs) {
    any_unjudged |= is_expected_failure(job) && !green_tests.contains(job.spec.test);
    if (job.quarantined && job.verdict) continue;
    if (is_broken(job.verdict)) return RunVerdict::failed;
    any_unjudged |= !is_green(job);
  }
  any_unjudged |= std::ranges::any_of(run.options.publications, is_owed);
  return !green_tests.empty() && !any_unjudged ? RunVerdict::passed : RunVerdict::undecided;
}

}  // namespace shakedown
