#include "evidence/metrics/tracks.h"

#include <algorithm>

#include "base/escape.h"

namespace shakedown::evidence {

void TrainingTrack::take_reach_of(const Writer& writer, RowMark last) {
  const auto first = writer.cursor.first();
  if (!first || writer.reach == Reach::none) return;
  HostReach reached{*first, writer.steps_done(), writer.cursor.interval(), std::move(last)};
  if ((writer.reach == Reach::known || writer.counted) &&
      (writer.info.host || writer.info.rank || !writer.info.label.empty())) {
    HostReach& host = (writer.counted ? counting_hosts : hosts)
                          .try_emplace({writer.info.host, writer.info.rank, writer.info.label}, reached)
                          .first->second;
    const int64_t earliest = std::min(host.first, reached.first);
    if (reached.steps > host.steps) host = reached;
    host.first = earliest;
  }
  if (std::pair(writer.reach, reached.steps) <= std::pair(reach, steps)) return;
  reach = writer.reach;
  steps = reached.steps;
  interval = reached.interval;
  last_row = std::move(reached.last_row);
}

std::vector<TrainingTrack::Shortfall> TrainingTrack::shortfalls() const {
  const auto& peers = hosts.empty() ? counting_hosts : hosts;
  const HostReach* furthest = nullptr;
  for (const auto& [key, host] : peers) {
    if (furthest == nullptr || std::pair(host.steps, furthest->first) > std::pair(furthest->steps, host.first))
      furthest = &host;
  }
  std::vector<Shortfall> found;
  for (const auto& [key, host] : peers) {
    const int64_t slack = std::max({host.interval, furthest->interval, int64_t{1}});
    const int64_t missing = furthest->steps - host.steps;
    if (missing >= slack && furthest->first < host.first + slack)
      found.push_back({&key, &host, furthest->steps, missing > slack});
  }
  return found;
}

void TrainingTrack::hold_to_shortest_host() {
  for (const Shortfall& shortfall : shortfalls()) {
    if (!shortfall.is_plain || shortfall.reach->steps >= steps) continue;
    steps = shortfall.reach->steps;
    interval = 0;  // so that no file makes up for it
    last_row = shortfall.reach->last_row;
  }
}

Citation Tracks::cite(const RowMark& mark) const {
  return {files.at(mark.file), mark.line, printable_line(mark.text, kMostCitedBytes)};
}

}  // namespace shakedown::evidence
