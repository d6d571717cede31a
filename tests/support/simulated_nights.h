// A job run night after night through the regression check, with simulated noise.
#pragma once

#include "judge/history/regression.h"
#include "support/simulated_runs.h"

namespace shakedown::testing {

struct SimulatedNight {
  NoiseKind kind = NoiseKind::plain;
  size_t history = 15;
  size_t metrics = 1;
  double slowdown = 0;
  double sigma = 0.005;
  // Whether an outlier or a slow machine strikes all of a run's metrics together, or each on its own.
  bool whole_runs = true;
  // What the runs record of where they ran: nothing, as when imported; the hardware, which differs for the slower kind;
  // or like hardware and one of three names, of which one is the slower machine.
  enum class Known { nothing, hardware, names } known = Known::nothing;
};

inline RunPlace simulated_place(const SimulatedNight& night, bool slow, Dice& dice) {
  if (night.known == SimulatedNight::Known::nothing) return {};
  const bool second = night.kind == NoiseKind::two_machines ? slow : dice.chance(0.3);
  if (night.known == SimulatedNight::Known::hardware) return {second ? "old" : "new"};
  return {"alike", second ? "c" : dice.chance(0.5) ? "a" : "b"};
}

// Whether the job is called regressed on the night after its history, with one confirming run.
// The places have dice of their own, so that the noise is the same whatever is known of them.
inline bool called_regressed(const SimulatedNight& night, Dice& dice, Dice& place_dice) {
  std::vector<SimulatedNoise> noises;
  noises.reserve(night.metrics);
  for (size_t metric = 0; metric < night.metrics; ++metric) noises.emplace_back(night.kind, dice, night.sigma);
  const auto run_job = [&](std::vector<std::vector<double>>& series, std::vector<RunPlace>& places, double level) {
    const double slowness = noises[0].slowness();
    places.push_back(simulated_place(night, slowness > 1, place_dice));
    for (size_t metric = 0; metric < night.metrics; ++metric) {
      series[metric].push_back(level * noises[metric].scatter() *
                               (night.whole_runs ? slowness : noises[metric].slowness()));
    }
  };
  std::vector<std::vector<double>> past(night.metrics), tonight(night.metrics);
  std::vector<RunPlace> places, new_places;
  for (size_t run = 0; run < night.history; ++run) run_job(past, places, 1.2);
  for (bool suspect = true; suspect;) {
    run_job(tonight, new_places, 1.2 * (1 + night.slowdown));
    suspect = false;
    for (size_t metric = 0; metric < night.metrics; ++metric) {
      const MetricPast history{.values = past[metric], .places = places, .new_places = new_places};
      const judge::MetricState state = judge::judge_metric({}, history, tonight[metric], 1).state;
      if (state == judge::MetricState::regressed) return true;
      suspect |= state == judge::MetricState::suspect;
    }
  }
  return false;
}

inline double share_called_regressed(const SimulatedNight& night, size_t nights) {
  Dice dice(7), place_dice(8);
  size_t called = 0;
  for (size_t i = 0; i < nights; ++i) called += called_regressed(night, dice, place_dice);
  return static_cast<double>(called) / nights;
}

}  // namespace shakedown::testing
