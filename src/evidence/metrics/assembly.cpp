#include "evidence/metrics/assembly.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/escape.h"
#include "base/text.h"
#include "evidence/metrics/false_starts.h"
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
void line_up_sources(Tracks& tracks, const MetricOptions& options, MetricMerger& merger, Measurements& result) {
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
    if (!left_out) continue;
    const std::string file = tracks.cite(trainings[0].last_row).file;
    std::string text = printable_line(file + " holds an earlier training than the logs do, which was left out");
    if (options.follows_an_attempt) {
      result.warnings.push_back(std::move(text));
    } else {
      result.doubts.push_back({DoubtKind::disagreement, std::move(text), file});
    }
  }
}

std::string process_name(const ProcessKey& process) {
  const auto& [host, rank, label] = process;
  if (!label.empty()) return label;
  return host && (!rank || rank == host) ? fmt::format("host {}", *host) : fmt::format("rank {}", rank.value_or(0));
}

// Of each source's last training: an earlier one is held to its shortest process, and may have been a false start.
void doubt_short_ranks(const Tracks& tracks, Doubts& doubts) {
  for (const auto& trainings : tracks.trainings) {
    if (trainings.empty()) continue;
    for (const auto& [process, reach, peer_steps, is_plain] : trainings.back().shortfalls()) {
      const Citation last = tracks.cite(reach->last_row);
      doubts.push_back(doubt_at(DoubtKind::short_rank, last.file, last.line,
                                fmt::format("{} stopped after {}, while another got to {}", process_name(*process),
                                            count_of(reach->steps, "step"), peer_steps),
                                {.steps = is_plain}));
    }
  }
}

void doubt_limits(const Tracks& tracks, Doubts& doubts) {
  if (const auto& name = tracks.metrics.first_left_out()) {
    const auto& rows = tracks.metrics.rows_left_out();
    doubts.push_back({.kind = DoubtKind::over_limit,
                      .text = printable_line(fmt::format(
                          "only the first {} metrics and result rows were kept, and not {}", kMostMetricNames, *name)),
                      .stakes = {.metrics = {rows.begin(), rows.end()}}});
  }
  if (tracks.too_many_trainings) {
    doubts.push_back(
        {.kind = DoubtKind::over_limit,
         .text = fmt::format("there are more than {0} trainings; #{0} is the last of them", kMostTrainings),
         .stakes = {.steps = true}});
  }
}

// A test of an evaluation alone may bound "loss". So may one whose training logged nothing.
void let_evaluation_stand_in(const MetricOptions& options, Measurements& result) {
  const auto evaluation = std::ranges::find(result.metrics, "eval/loss", &Metric::name);
  if (evaluation == result.metrics.end() || !options.expect.contains("loss") ||
      std::ranges::count(result.metrics, "loss", &Metric::name) > 0)
    return;
  result.doubts.push_back(
      doubt_at(DoubtKind::unread_value, evaluation->source.file, evaluation->source.line,
               "no training gave a loss, so this evaluation's stands for it; if that is meant, expect eval/loss"));
  Metric loss = *evaluation;
  loss.name = "loss";
  loss.better = Better::lower;
  result.metrics.insert(result.metrics.begin(), std::move(loss));
}

// By the source that shows the most, since one process may write to all three.
Coverage coverage_of(const Tracks& tracks) {
  std::set<int> hosts;
  std::array<std::set<ProcessKey>, 3> processes;
  for (const Writer& writer : tracks.writers) {
    const WriterInfo& info = writer.info;
    if (info.host) hosts.insert(*info.host);
    processes[static_cast<size_t>(info.source)].emplace(info.host, info.rank, info.label);
  }
  return {static_cast<int>(hosts.size()),
          static_cast<int>(std::max({processes[0].size(), processes[1].size(), processes[2].size()}))};
}

}  // namespace

void assemble_measurements(Tracks& tracks, const MetricOptions& options, Measurements& result) {
  MetricMerger merger(tracks, options, result);
  line_up_sources(tracks, options, merger, result);
  result.metrics = merger.finish();
  if (options.steps) drop_false_starts(*options.steps, result);
  let_evaluation_stand_in(options, result);
  result.coverage = coverage_of(tracks);
  doubt_short_ranks(tracks, result.doubts);
  doubt_limits(tracks, result.doubts);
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
}

}  // namespace shakedown::evidence
