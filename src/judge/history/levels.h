// A metric's history as the regression check sees it: a row of levels, on a scale of relative change on which larger is
// worse.
#pragma once

#include <cstddef>
#include <vector>

namespace shakedown::judge {

inline constexpr double kLeastShift = 0.005;  // that counts, even for a metric that never varies
inline constexpr double kSmallShift = 0.025;  // changes of level below this can pass the check one at a time
inline constexpr double kStraySigmas = 6;

// Some consecutive runs, and their median.
struct PastLevel {
  size_t begin = 0;
  size_t end = 0;
  double level = 0;
};

class PastLevels {
 public:
  // At least one finite value, and the same values on the check's scale. A level starts at `accepted_from`.
  PastLevels(std::vector<double> values, std::vector<double> badness, size_t accepted_from);

  // The runs that tonight's is compared with.
  PastLevel current() const;
  PastLevel latest(size_t runs) const;
  // The first runs since the last acceptance or improvement, or the last step of more than `small` for the worse.
  PastLevel anchor(double small) const;
  // Of the latest runs from their own levels, so that a new level inherits what is known about the noise.
  std::vector<double> deviations() const;
  // From the steps between runs, which a drift does not widen.
  double step_noise() const;
  // In the metric's unit.
  double value_of(const PastLevel& level) const;

 private:
  PastLevel level_of(size_t begin, size_t end) const;
  void add_levels(size_t begin, size_t end);
  void join_doubtful_levels();

  std::vector<double> values_;
  std::vector<double> badness_;
  size_t accepted_from_;
  std::vector<PastLevel> levels_;
};

}  // namespace shakedown::judge
