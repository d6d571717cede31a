#include "judge/diff/hlo/pairing.h"

#include <fmt/core.h>

#include "base/escape.h"
#include "judge/diff/hlo/describe.h"
#include "judge/diff/hlo/input_names.h"
#include "judge/diff/hlo/isomorphism.h"

namespace shakedown::judge::hlo {
namespace {

template <typename Extend>
Isomorphism match_extended(std::array<Graph, 2> graphs, Extend extend) {
  for (Graph& graph : graphs) extend(graph);
  return find_isomorphism(graphs[0], graphs[1]);
}

void pin_outputs(Graph& graph) {
  for (uint32_t i = 0; i < graph.outputs.size(); ++i) {
    const Edge edge = {graph.outputs[i], 0};
    graph.add({.label = mix(i, 0), .role = Role::pairing}, {&edge, 1});
  }
}

// Whether the results that replace one argument, such as `params`, still stand together and in order.
// `moved_to` has each output's place on the other side.
bool trees_stay_whole(const Graph& graph, const std::vector<Id>& moved_to) {
  const std::vector<std::string> names = input_names(*graph.module);
  const std::vector<Id> donors = donors_of(graph);
  const auto tree = [&](size_t output) {
    if (output >= donors.size() || donors[output] == kNone) return std::string();
    return names[donors[output]].substr(0, names[donors[output]].find_first_of("[."));
  };
  for (size_t output = 0; output < donors.size(); ++output) {
    if (donors[output] == kNone) continue;
    const bool follows = output > 0 && tree(output - 1) == tree(output);
    if (tree(output).empty() || (follows && moved_to[output] != moved_to[output - 1] + 1)) return false;
    const bool alone = !follows && tree(output + 1) != tree(output);
    if (alone && moved_to[output] != output) return false;
  }
  return true;
}

std::vector<HloDifference> pairing_differences(const std::array<Graph, 2>& graphs, const std::vector<Id>& mapping) {
  const std::array donors = {donors_of(graphs[0]), donors_of(graphs[1])};
  const std::array names = {input_names(*graphs[0].module), input_names(*graphs[1].module)};
  const auto site = [&](size_t side, uint32_t output) {
    const Id result = graphs[side].sources(graphs[side].outputs[output])[0].source;
    HloSite found = site_of(graphs[side], result, result);
    const Id donor = donors[side][output];
    const std::string name = donor == kNone               ? "none"
                             : names[side][donor].empty() ? fmt::format("parameter {}", donor)
                                                          : names[side][donor];
    found.value = fmt::format("output {}, in the buffer of {}", output, printable_line(name));
    return found;
  };
  std::vector<HloDifference> differences;
  for (uint32_t output = 0; output < donors[0].size() && differences.size() < kMostDifferences; ++output) {
    const uint32_t partner = graphs[1].nodes[mapping[graphs[0].outputs[output]]].leaf;
    const Id donor = donors[0][output];
    const Id expected = donor == kNone ? kNone : graphs[1].nodes[mapping[graphs[0].inputs[donor]]].leaf;
    if (donors[1][partner] != expected) differences.push_back({"pairing", site(0, output), site(1, partner)});
  }
  return differences;
}

}  // namespace

PairingChange compare_pairing(std::array<Graph, 2> graphs, const std::vector<Id>& mapping) {
  if (graphs[0].module->aliases.empty() || match_extended(graphs, add_pairing)) return {};
  if (const Isomorphism in_place = match_extended(graphs, pin_outputs)) {
    return {false, pairing_differences(graphs, in_place.mapping)};
  }
  std::array<std::vector<Id>, 2> moved_to;
  moved_to[1].resize(graphs[1].outputs.size());
  for (const Id output : graphs[0].outputs) {
    moved_to[0].push_back(graphs[1].nodes[mapping[output]].leaf);
    moved_to[1][moved_to[0].back()] = graphs[0].nodes[output].leaf;
  }
  const bool harmless = trees_stay_whole(graphs[0], moved_to[0]) || trees_stay_whole(graphs[1], moved_to[1]);
  return {!harmless, pairing_differences(graphs, mapping)};
}

}  // namespace shakedown::judge::hlo
