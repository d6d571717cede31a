// Drives a bisection against a made-up world.
#pragma once

#include <functional>

#include "judge/bisect/search.h"
#include "model/bisection.h"
#include "support/simulated_runs.h"

namespace shakedown::testing {

namespace bisect = judge::bisect;

struct SimulatedSearch {
  bisect::Problem problem;
  // How many versions each difference has after the good one; 1 where this has no entry.
  std::vector<size_t> versions;
  std::vector<bisect::Trial> trials;

  explicit SimulatedSearch(size_t differences) { problem.differences.resize(differences); }

  bisect::Step finish(const std::function<bisect::Trial(const bisect::Mix&)>& run) {
    for (;;) {
      bisect::Step step = bisect::next_step(problem, trials);
      if (step.run) {
        trials.push_back(run(*step.run));
        trials.back().mix = *step.run;
      } else if (const auto index = step.list_versions) {
        problem.differences[*index].moments.emplace(*index < versions.size() ? versions[*index] : 1);
      } else {
        return step;
      }
    }
  }
};

struct BisectionScore {
  double right = 0;       // the share of searches that named the culprit and nothing else
  double trials = 0;      // on average
  double with_infra = 0;  // the same, counting those lost to infrastructure
};

// A 5% slowdown from one of `count` commits, or of as many variables, while 10% of trials are lost.
inline BisectionScore score_bisection(NoiseKind kind, size_t count, bool commits, size_t searches,
                                      double sigma = 0.005) {
  Dice dice(11);
  BisectionScore score;
  for (size_t i = 0; i < searches; ++i) {
    SimulatedNoise noise(kind, dice, sigma);
    SimulatedSearch search(commits ? 1 : count);
    const size_t culprit = dice.below(count);
    const size_t difference = commits ? 0 : culprit;
    const bisect::Position first_bad = commits && culprit + 1 < count ? culprit + 1 : bisect::kAsBad;
    if (commits) search.versions = {count};
    do {
      search.problem.shift = bisect::Shift{noise.next(), 1.05 * noise.next()};
    } while (search.problem.shift->bad < 1.02 * search.problem.shift->good);  // or nobody would be searching
    const bisect::Step step = search.finish([&](const bisect::Mix& mix) {
      if (dice.chance(0.1)) return bisect::Trial{.outcome = TrialResult::infra};
      return bisect::Trial{.value = (mix[difference] >= first_bad ? 1.05 : 1) * noise.next()};
    });
    const auto& found = step.explanations;
    score.right += found.size() == 1 && found[0].exact && found[0].culprits.size() == 1 &&
                   found[0].culprits[0].difference == difference && found[0].culprits[0].first_bad == first_bad;
    score.trials += bisect::counted_trials(search.trials);
    score.with_infra += search.trials.size();
  }
  return {score.right / searches, score.trials / searches, score.with_infra / searches};
}

}  // namespace shakedown::testing
