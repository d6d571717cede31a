#include "evidence/metrics/file_placer.h"

#include <algorithm>
#include <cmath>

#include "evidence/metrics/host_loss.h"

namespace shakedown::evidence {

// Files that name no host may be several hosts', whose times differ.
bool FilePlacer::contradicts(const Opening& ours, const Opening& theirs, const MetricTable& metrics, bool one_host) {
  return std::ranges::any_of(ours.values, [&](const auto& entry) {
    const auto& [key, value] = entry;
    const auto other = theirs.values.find(key);
    if (other == theirs.values.end() || (!one_host && metrics[key.second].role != MetricRole::loss)) return false;
    return std::isfinite(value) && std::isfinite(other->second) && !same_but_for_rounding(value, other->second);
  });
}

void FilePlacer::place(Tracks& tracks, const RowBlock& block, const Row& first) {
  constexpr size_t kMostOpeningValues = 64;
  Writer& writer = tracks.writers[first.writer];
  const WriterInfo& info = writer.info;
  if (!info.kind) return;
  Opening opening;
  int64_t interval = 0;
  int64_t last = first.step;
  for (const Row& row : std::span(block.rows).subspan(&first - block.rows.data())) {
    if (row.writer != first.writer) continue;
    if (row.step < last || opening.values.size() >= kMostOpeningValues) break;
    last = row.step;
    if (interval == 0) interval = row.step - first.step;
    for (const Reading& reading : block.readings_of(row)) {
      const MetricTraits& metric = tracks.metrics[reading.metric];
      if (metric.better != Better::unknown || metric.from_suite)
        opening.values[{row.step, reading.metric}] = reading.value;
    }
  }
  if (info.evaluation && info.exact) return;

  const auto [place, fresh] = shelves_.try_emplace({*info.kind, info.host, info.rank, info.label});
  Shelf& shelf = place->second;
  if (!fresh) {
    const Writer& latest = tracks.writers[shelf.latest];
    if (latest.info.order == info.order) return;
    shelf.trainings = std::max(shelf.trainings, latest.cursor.training() + 1);
  }
  if (interval > 0) shelf.interval = interval;
  // A file that starts later is a rotated log's next part, or a restart's.
  opening.training = shelf.latest_training;
  if (info.axis != Axis::step || first.step <= std::max(info.first_step, shelf.interval)) {
    const auto same = std::ranges::find_if_not(shelf.openings, [&](const Opening& earlier) {
      return contradicts(opening, earlier, tracks.metrics, info.host || info.axis != Axis::step);
    });
    if (same != shelf.openings.end()) {
      opening.training = same->training;
    } else if (shelf.trainings >= kMostTrainings) {
      tracks.too_many_trainings = true;
      opening.training = kMostTrainings - 1;
    } else {
      if (!shelf.openings.empty()) opening.training = shelf.trainings;
      tracks.files_differ |= opening.training > 0;
      shelf.openings.push_back(opening);
    }
  }
  shelf.latest = first.writer;
  shelf.latest_training = opening.training;
  writer.cursor.start_at(opening.training);
}

}  // namespace shakedown::evidence
