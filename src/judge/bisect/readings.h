// What the trials of each mix say about its being bad, allowing for noise, outliers and flaky failures.
#pragma once

#include <map>

#include "judge/bisect/search.h"

namespace shakedown::judge::bisect {

enum class Side { good, bad, unusable, undecided };

class Readings {
 public:
  Readings(const Problem& problem, std::span<const Trial> trials);

  // The logarithm of how much likelier the mix's trials are if it is bad than if it is good.
  double evidence(const Mix& mix) const;
  bool is_unusable(const Mix& mix) const;
  bool was_tried(const Mix& mix) const { return tally_of(mix).readings() > 0; }
  // Whether one more trial of it could say anything.
  bool can_try(const Mix& mix) const;
  Side side_of(const Mix& mix) const;

  // Whether the mix keeps a good part of the badness, if not all.
  Side remainder_in(const Mix& mix) const;
  // From now on "bad" means as bad as this mix.
  void measure_against(const Mix& top);

  // The end to try next; or why the search cannot start; or neither, once both ends are as they should be.
  struct EndCheck {
    std::optional<Mix> run;
    std::optional<BisectionEnding> ending;
  };
  EndCheck check_ends() const;

 private:
  struct Tally {
    std::vector<double> values;  // larger is worse
    int passes = 0;
    int failures = 0;
    int unusable = 0;
    int infra = 0;

    int readings() const { return passes + failures; }
  };

  const Tally& tally_of(const Mix& mix) const;
  std::vector<double> values_of(const Mix& mix) const;
  double scaled(double value) const;
  double level_of(const Mix& mix) const;
  void estimate_noise();
  void estimate_flakiness();
  EndCheck check_failure_ends() const;
  EndCheck check_shift_ends() const;

  std::optional<Shift> shift_;
  Mix all_good_;
  Mix all_bad_;
  std::map<Mix, Tally> tallies_;
  Tally untried_;
  double good_level_ = 0;
  double bad_level_ = 1;
  double noise_ = 0;
  bool misfit_ = false;         // some mix lies well between the ends
  double missed_failures_ = 0;  // the chance that a bad mix passes
  double false_failures_ = 0;   // the chance that a good one fails in the same way
};

}  // namespace shakedown::judge::bisect
