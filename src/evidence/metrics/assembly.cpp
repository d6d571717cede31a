#include "evidence/metrics/assembly.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "evidence/metrics/host_loss.h"
#include "evidence/metrics/metric_merger.h"
#include "evidence/metrics/slow_hosts.h"

namespace shakedown::evidence {
namespace {

using TrainingPlaces = std::map<size_t, size_t>;  // from a source's training to the one that it is shown as

size_t shown_trainings(const std::deque<TrainingTrack>& trainings, Reach reach) {
  size_t count = trainings.size();
  while (count > 0 && trainings[count - 1].reach < reach) --count;
  return count;
}

// Nothing if neither has a loss at the other's last step.
std::optional<bool> same_loss(const Tracks& tracks, const TrainingTrack& ours, const TrainingTrack& theirs) {
  for (MetricId id = 0; id < std::min(ours.metrics.size(), theirs.metrics.size()); ++id) {
    const MetricTrack* left = ours.metrics[id].get();
    const MetricTrack* right = theirs.metrics[id].get();
    if (tracks.metrics[id].role != MetricRole::loss || left == nullptr || right == nullptr) continue;
    for (const auto& [one, other] : {std::pair(left, right), std::pair(right, left)}) {
      if (!one->newest) continue;
      if (const auto value = other->series.value_at(one->newest->step))
        return same_but_for_rounding(one->newest->value, *value);
    }
  }
  return std::nullopt;
}

// Names do not say which file was written last, so its loss says which of the first `count` trainings it holds. A
// file that holds none of them is a further training.
TrainingPlaces places_by_loss(const Tracks& tracks, size_t source, const std::deque<TrainingTrack>& lead, size_t count,
                              Measurements& result) {
  TrainingPlaces places;
  std::set<size_t> taken;
  const auto& trainings = tracks.trainings[source];
  for (size_t index = 0; index < trainings.size(); ++index) {
    const TrainingTrack& training = trainings[index];
    bool further = source == static_cast<size_t>(RowSource::file) && training.reach == Reach::known;
    for (size_t place = 0; place < count && !places.contains(index); ++place) {
      const auto same = same_loss(tracks, training, lead[place]);
      further = further && same.has_value();
      if (same == true && taken.insert(place).second) places[index] = place;
    }
    if (!further || places.contains(index)) continue;
    places[index] = result.trainings.size();
    result.trainings.push_back({training.steps, tracks.cite(training.last_row)});
  }
  return places;
}

// The first source that shows steps says which trainings there were. Files may hold fewer, having been emptied, or
// more, from earlier attempts, so they are lined up with its last.
void line_up_sources(Tracks& tracks, MetricMerger& merger, Measurements& result) {
  std::optional<size_t> lead;
  Reach reach = Reach::none;
  for (const Reach wanted : {Reach::known, Reach::guessed}) {
    for (size_t source = 0; source < tracks.trainings.size() && !lead; ++source) {
      if (shown_trainings(tracks.trainings[source], wanted) == 0) continue;
      lead = source;
      reach = wanted;
    }
  }
  const size_t count = lead ? shown_trainings(tracks.trainings[*lead], reach) : 0;
  for (size_t index = 0; index < count; ++index) {
    const TrainingTrack& training = tracks.trainings[*lead][index];
    result.trainings.push_back({training.steps, tracks.cite(training.last_row)});
  }
  // Before any merging, which empties the series.
  std::array<TrainingPlaces, 3> places;
  for (size_t source = lead.value_or(places.size()) + 1; source < places.size() && tracks.files_differ; ++source)
    places[source] = places_by_loss(tracks, source, tracks.trainings[*lead], count, result);
  for (size_t source = 0; source < tracks.trainings.size(); ++source) {
    auto& trainings = tracks.trainings[source];
    const size_t own = lead && source > *lead ? shown_trainings(trainings, Reach::known) : 0;
    const size_t shown = own > 0 ? own : count;
    bool left_out = false;
    for (size_t index = 0; index < trainings.size(); ++index) {
      const auto found = places[source].find(index);
      const bool placed = found != places[source].end();
      if (!placed && index + count < shown) {
        left_out = true;
        continue;
      }
      const size_t place = placed ? found->second : index + count - shown;
      merger.add(trainings[index], index, place);
      if (place >= count || (!placed && index + 1 != own)) continue;
      // A log that shows every tenth step may stop up to nine short of a file that shows each.
      const TrainingTrack& file = trainings[index];
      const TrainingTrack& log = tracks.trainings[*lead][place];
      if (file.steps > result.trainings[place].steps && file.steps - log.steps < log.interval)
        result.trainings[place] = {file.steps, tracks.cite(file.last_row)};
    }
    if (left_out) {
      result.warnings.push_back(fmt::format("{} holds an earlier training than the logs do, which was left out",
                                            tracks.cite(trainings[0].last_row).file));
    }
  }
}

}  // namespace

void assemble_measurements(Tracks& tracks, const MetricOptions& options, Measurements& result) {
  MetricMerger merger(tracks, result.warnings);
  line_up_sources(tracks, merger, result);
  result.metrics = merger.finish(options);
  add_slow_hosts(tracks, options.warmup, result);
  for (Training& training : result.trainings) {
    if (training.last_step.line == 0)
      training.last_step.text = fmt::format("holds {}", count_of(training.steps, "step"));
  }
  if (tracks.first_step) result.first_step = {tracks.first_step->host, tracks.cite(tracks.first_step->row)};
  if (tracks.non_finite) {
    result.non_finite_loss = {tracks.non_finite->host, tracks.cite(tracks.non_finite->row)};
    Citation& citation = result.non_finite_loss->citation;
    if (citation.line == 0)
      citation.text = fmt::format("the loss is not finite at step {}", std::get<2>(tracks.non_finite->key));
  }
  if (tracks.metrics.has_overflowed())
    result.warnings.push_back(fmt::format("only the first {} metrics were kept", tracks.metrics.all().size()));
  if (tracks.too_many_trainings) {
    result.warnings.push_back(
        fmt::format("there are more than {0} trainings; #{0} is the last of them", kMostTrainings));
  }
}

}  // namespace shakedown::evidence
