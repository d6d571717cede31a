// The one answer to "is it green?". Whatever shows, counts or acts on a pass asks here.
#pragma once

#include "model/records.h"

namespace shakedown {

// It passed, and no comparison of it is left undecided.
bool is_green(std::optional<Verdict> verdict, std::optional<Sameness> comparison);
// The verdict of its comparison, if it has one. Differences that were approved count as none.
inline std::optional<Sameness> sameness_of(const JobRecord& job) {
  if (!job.diff) return std::nullopt;
  return job.diff->approval ? Sameness::equivalent : job.diff->verdict;
}
inline bool is_green(const JobRecord& job) { return is_green(job.verdict, sameness_of(job)); }
// It showed a fault of the code or the stack, as a lost node or a cancellation does not.
inline bool is_broken(std::optional<Verdict> verdict) {
  return verdict == Verdict::failed || verdict == Verdict::regressed;
}
// Its workload ran to its end and held its checks, so its metrics and its output are whole. That is not yet green.
inline bool ran_well(std::optional<Verdict> verdict) {
  return verdict == Verdict::passed || verdict == Verdict::regressed;
}

// It failed with a cause that its test's `may_fail` names. Like one in quarantine, it is not green and fails no run.
bool is_expected_failure(const JobRecord& job);

// Its tags are still to be tried, or could not be moved.
inline bool is_owed(const Publication& publication) {
  return publication.state == PublicationState::waiting || publication.state == PublicationState::failed;
}

// Passed if all jobs outside quarantine are green, at least one job is, and no publication is owed.
RunVerdict verdict_of(const RunRecord& run);

}  // namespace shakedown
