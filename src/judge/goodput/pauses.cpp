#include "judge/goodput/pauses.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace shakedown::judge {
namespace {

// Of the step line before an event whose own lines have no time.
std::optional<double> time_before(const TimedEvent& event, const ProcessLog& process) {
  if (!event.facts.step_before) return process.first_time;
  for (const Stint& stint : process.stints) {
    const auto after = std::ranges::upper_bound(stint.steps, *event.facts.step_before, {}, &TimedStep::step);
    if (after == stint.steps.begin() || std::prev(after)->at.line > event.ended->line) continue;
    const TimedStep& before = *std::prev(after);
    if (after == stint.steps.end()) {
      if (&stint == &process.stints.back() || (&stint + 1)->steps.front().at.line > event.ended->line)
        return before.at.time;
    } else if (after->at.line > event.ended->line && before.at.time && after->at.time) {
      const double stepping = std::max(0.0, *after->at.time - *before.at.time - *event.seconds());
      return *before.at.time + stepping * static_cast<double>(*event.facts.step_before - before.step) /
                                   static_cast<double>(after->step - before.step);
    }
  }
  return std::nullopt;
}

std::optional<Pause> pause_of(const TimedEvent& event, const ProcessLog& process) {
  const auto seconds = event.seconds();
  if (!seconds) return std::nullopt;
  Pause pause{&event, *seconds, event.ended->time};
  if (pause.ends) return pause;
  const auto begins = event.began && event.began->time ? event.began->time : time_before(event, process);
  if (begins) pause.ends = *begins + *seconds;
  return pause;
}

// Another launcher's attempts are told apart only by their times.
bool is_same_pause(const Pause& one, const Pause& other) {
  constexpr double kSlack = 10;
  return !one.ends || !other.ends || std::abs(*one.ends - *other.ends) <= kSlack + std::max(one.seconds, other.seconds);
}

}  // namespace

std::vector<Pause> pauses_of(const std::vector<TimedAttempt>& attempts) {
  using Subject = std::pair<EventKind, std::optional<int64_t>>;
  std::vector<Pause> pauses;
  for (const TimedAttempt& attempt : attempts) {
    std::map<std::pair<Subject, size_t>, std::vector<size_t>> known;
    for (const ProcessLog& process : attempt.timeline.processes) {
      std::map<Subject, size_t> repeats;
      for (const TimedEvent& event : process.events) {
        const auto pause = pause_of(event, process);
        if (!pause) continue;
        // Megatron's last rank times the save that its first announces.
        const Subject subject(event.kind, event.facts.step ? event.facts.step : event.facts.step_before);
        std::vector<size_t>& alike = known[{subject, repeats[subject]++}];
        const auto twin =
            std::ranges::find_if(alike, [&](size_t index) { return is_same_pause(pauses[index], *pause); });
        if (twin == alike.end()) {
          alike.push_back(pauses.size());
          pauses.push_back(*pause);
        } else if (pause->seconds > pauses[*twin].seconds) {
          pauses[*twin] = *pause;
        }
      }
    }
  }
  return pauses;
}

}  // namespace shakedown::judge
