// The expressions of -k, which are pytest's: words joined by and, or, not and parentheses.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown::suite {

class Keywords {
 public:
  // Throws an InputError with the column. An empty expression matches everything.
  explicit Keywords(std::string_view expression);

  // A word matches if it is a part of the name or of a tag, whatever the case.
  bool matches(std::string_view name, std::span<const std::string> tags) const;

 private:
  class Parser;
  struct Step {
    enum class Kind { word, negate, both, either };
    Kind kind;
    std::string word;
  };

  std::vector<Step> steps_;  // in postfix order
};

}  // namespace shakedown::suite
