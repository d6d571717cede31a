// For programs with the same arithmetic: whether donated buffers go to the same results.
#pragma once

#include <array>
#include <vector>

#include "judge/diff/hlo/graph.h"
#include "model/comparison/programs.h"

namespace shakedown::judge::hlo {

// JAX gives each output the first donated buffer of its shape. So the pairing changes harmlessly when arguments, or
// whole trees of results, change places; but when single results do, the caller gets one array in place of another.
struct PairingChange {
  bool outputs_crossed = false;
  std::vector<HloDifference> differences;  // none if the pairing is the same
};

// `graphs` are without pairing, and `mapping` is an isomorphism between them.
PairingChange compare_pairing(std::array<Graph, 2> graphs, const std::vector<Id>& mapping);

}  // namespace shakedown::judge::hlo
