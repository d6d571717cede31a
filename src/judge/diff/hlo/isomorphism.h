// Finds a one-to-one mapping between two graphs that keeps labels, edges and scopes.
#pragma once

#include <vector>

#include "judge/diff/hlo/graph.h"

namespace shakedown::judge::hlo {

struct Isomorphism {
  enum class Result { found, none, gave_up };

  Result outcome = Result::none;
  std::vector<Id> mapping;  // from the nodes of `before`; checked edge by edge

  explicit operator bool() const { return outcome == Result::found; }
};

// Takes O((nodes + edges) log nodes) unless a guess between look-alike nodes proves wrong; it gives up rather than
// spend more than a fixed multiple of that on taking guesses back.
Isomorphism find_isomorphism(const Graph& before, const Graph& after);

}  // namespace shakedown::judge::hlo
