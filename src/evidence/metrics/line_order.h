// Lines up the values that have no step. Two processes may give the same metrics in different orders, so the number of
// a line does not say which values belong together. A metric's nth value from one goes with its nth from the other.
#pragma once

#include <cstdint>
#include <vector>

namespace shakedown::evidence {

// Of one metric and one writer.
class ValueCounter {
 public:
  // From 0. Values on one line have the same number.
  int64_t number_of(int64_t line);

 private:
  int64_t number_ = -1;
  int64_t line_ = -1;
};

// Of one metric: where its nth value is shown, which is the earliest line at which any writer gave it.
class ValuePlaces {
 public:
  void note(int64_t number, int64_t line);
  // Rises with the number. If nothing was noted, it is the number.
  int64_t line_of(int64_t number) const;

 private:
  std::vector<int64_t> lines_;
};

}  // namespace shakedown::evidence
