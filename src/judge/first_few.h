// A list of names, cut short for a sentence.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <string>
#include <vector>

#include "base/text.h"

namespace shakedown::judge {

// "a, b, c and 2 more", with `last` in place of " and ".
template <typename Names>
std::string first_few(const Names& names, size_t few = 3, const char* last = " and ") {
  const std::vector<std::string> shown(names.begin(), std::next(names.begin(), std::min(names.size(), few)));
  return join(shown, ", ") + (names.size() > few ? fmt::format("{}{} more", last, names.size() - few) : "");
}

}  // namespace shakedown::judge
