#include "evidence/metrics/line_order.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace shakedown::evidence {

int64_t ValueCounter::number_of(int64_t line) {
  if (std::exchange(line_, line) != line) ++number_;
  return number_;
}

void ValuePlaces::note(int64_t number, int64_t line) {
  constexpr int64_t kMostPlaces = 4096;
  if (number < std::ssize(lines_)) {
    lines_[number] = std::min(lines_[number], line);
  } else if (number < kMostPlaces) {
    lines_.push_back(line);
  }
}

int64_t ValuePlaces::line_of(int64_t number) const {
  if (lines_.empty()) return number;
  const int64_t last = std::ssize(lines_) - 1;
  if (number <= last) return lines_[number];
  // Further values go on at the same pace.
  const int64_t pace = last == 0 ? 1 : (lines_.back() - lines_.front()) / last;
  return lines_.back() + (number - last) * pace;
}

}  // namespace shakedown::evidence
