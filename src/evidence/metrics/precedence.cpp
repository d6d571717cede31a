#include "evidence/metrics/precedence.h"

#include <cmath>

#include "evidence/metrics/host_loss.h"

namespace shakedown::evidence {

bool replaces(const Sample& newcomer, const Sample& present, const MetricTraits& metric,
              const std::deque<Writer>& writers) {
  if (newcomer.restarts != present.restarts) return newcomer.restarts > present.restarts;
  const Writer& writer = writers[newcomer.writer];
  if (newcomer.writer == present.writer) return !writer.cursor.reads_backwards();
  const Writer& other = writers[present.writer];
  const WriterInfo& ours = writer.info;
  const WriterInfo& theirs = other.info;
  if (newcomer.value == present.value || (std::isnan(newcomer.value) && std::isnan(present.value)))
    return ours.order >= theirs.order;
  if (ours.host != theirs.host || ours.rank != theirs.rank || ours.label != theirs.label) {
    // The ranks in one log time the same step a little differently, and the last line counts.
    constexpr double kJitter = 0.02;
    const bool one_log = ours.order == theirs.order;
    if (one_log && metric.role != MetricRole::loss && std::abs(newcomer.value / present.value - 1) < kJitter)
      return true;
  } else if (std::isfinite(newcomer.value) && std::isfinite(present.value)) {
    // One process wrote the step to two places.
    if (ours.exact != theirs.exact && same_but_for_rounding(newcomer.value, present.value)) return ours.exact;
    if (ours.evaluation != theirs.evaluation) return theirs.evaluation;
    // The file that a restart opened.
    if (ours.kind && ours.kind == theirs.kind && writer.opened_at != other.opened_at)
      return writer.opened_at > other.opened_at;
  }
  // A good value does not hide a bad one.
  return metric.is_worse(newcomer.value, present.value);
}

}  // namespace shakedown::evidence
