// Looks through the hosts' logs for the lines that a suite describes with patterns of its own.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "evidence/clues/pattern.h"
#include "evidence/log/scanner.h"

namespace shakedown::evidence {

class LineSearch {
 public:
  // A line fits an entry if it holds all of that entry's patterns. An entry with none fits no line.
  explicit LineSearch(const std::vector<std::vector<std::string>>& entries);

  // For one log. `found` hears of each line once for each entry that it fits, but not of what `setup` printed.
  // `other` hears of the host runner's own lines, and of the pieces of a line that is too long to search.
  // The search must outlive the result.
  LineScanner scanner(std::function<void(size_t entry, const Line&)> found, LineScanner::Handler other) const;

 private:
  std::vector<std::vector<LazyPattern>> entries_;
  LiteralFilter filter_;
};

}  // namespace shakedown::evidence
