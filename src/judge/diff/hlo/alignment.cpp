#include "judge/diff/hlo/alignment.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>
#include <functional>

#include "base/parallel.h"
#include "judge/diff/hlo/first_causes.h"
#include "judge/diff/hlo/pair_by_key.h"

namespace shakedown::judge::hlo {
namespace {

using DigestSet = boost::unordered_flat_set<Digest>;

// What the walk needs to know of one graph's nodes.
struct Survey {
  struct Facts {
    Digest skeleton = 0;   // as Node::value, but of opcodes and input names alone
    bool fixed = false;    // made of constants
    bool changed = false;  // the other side has no node of this value
    bool used = false;
    bool visited = false;
    bool explained = false;
  };

  const Graph* graph = nullptr;
  std::vector<Facts> facts;
  DigestSet values;

  const Node& node(Id id) const { return graph->nodes[id]; }

  Digest kind(Id id) const {
    const Node& its = node(id);
    const bool by_opcode = its.role == Role::operation || its.role == Role::lane || its.role == Role::result;
    return by_opcode ? graph->module->opcodes[graph->instruction(id).opcode].digest : static_cast<Digest>(its.role);
  }

  void take(const Graph& surveyed) {
    graph = &surveyed;
    facts.resize(graph->size());
    values.reserve(graph->size());
    for (Id id = 0; id < graph->size(); ++id) {
      const Node& its = node(id);
      Facts& own = facts[id];
      own.fixed = its.role == Role::constant || its.role == Role::operation || its.role == Role::view ||
                  its.role == Role::boundary;
      Digest inflow = its.role == Role::input ? graph->input_names[its.leaf] : 0;
      for (const Edge& edge : graph->sources(id)) {
        facts[edge.source].used = true;
        own.fixed &= facts[edge.source].fixed;
        inflow += facts[edge.source].skeleton;
      }
      own.skeleton = its.role == Role::view ? inflow : mix(kind(id), inflow);
    }
    for (const Node& its : graph->nodes) values.insert(its.value);
  }

  void find_changed(const Survey& other) {
    for (Id id = 0; id < graph->size(); ++id) {
      const auto sources = graph->sources(id);
      facts[id].changed = std::ranges::any_of(sources, [&](Edge edge) { return facts[edge.source].changed; }) ||
                          !other.values.contains(node(id).value);
    }
  }

  // The node's kind, and those of its sources for a few steps.
  Digest surroundings(Id id, int depth = 3) const {
    Digest inflow = 0;
    const auto sources = graph->sources(id);
    for (size_t i = 0; depth > 0 && i < std::min<size_t>(sources.size(), 3); ++i)
      inflow += surroundings(sources[i].source, depth - 1);
    return mix(kind(id), inflow);
  }

  // The sum of the values that it takes which are not fixed.
  Digest inflow(Id id) const {
    Digest sum = 0;
    for (const Edge& edge : graph->sources(id)) sum += facts[edge.source].fixed ? 0 : node(edge.source).value;
    return sum;
  }
};

// Walks both graphs together from their outputs towards their inputs, for as long as their values differ.
class Aligner {
 public:
  explicit Aligner(const GraphPair& graphs) : graphs_(graphs) {
    const unsigned threads = graphs[0]->size() < 20'000 ? 1 : 2;
    parallel_for(2, [&](size_t side) { sides_[side].take(*graphs[side]); }, threads);
    parallel_for(2, [&](size_t side) { sides_[side].find_changed(sides_[1 - side]); }, threads);
  }

  Alignment run() {
    walk_from_sinks();
    walk_from_frontier();
    std::vector<Cause> causes = findings_.empty() ? find_rearrangements(graphs_) : first_causes(graphs_, findings_);
    return {std::move(pairs_), std::move(causes)};
  }

 private:
  struct Step {
    NodePair nodes;
    NodePair users;
  };
  using Key = std::function<Digest(const Survey&, Id)>;

  const Node& node(NodePair pair, size_t side) const { return sides_[side].node(pair[side]); }
  Survey::Facts& facts(NodePair pair, size_t side) { return sides_[side].facts[pair[side]]; }

  void walk_from_sinks() {
    std::array<std::vector<Id>, 2> sinks;
    const std::array donors = {donors_of(*graphs_[0]), donors_of(*graphs_[1])};
    for (size_t side = 0; side < 2; ++side) {
      const Graph& graph = *graphs_[side];
      for (Id id = graph.size(); id-- > 0;) {
        const Survey::Facts& its = sides_[side].facts[id];
        if (its.changed && !its.used && graph.nodes[id].role != Role::scope) sinks[side].push_back(id);
      }
    }
    const Key by_donor = [&](const Survey& side, Id id) {
      const Id donor = side.node(id).role == Role::output ? donors[&side - sides_.data()][side.node(id).leaf] : kNone;
      return donor == kNone ? 0 : side.graph->input_names[donor];
    };
    walk_pairs(
        sinks,
        {[](const Survey& side, Id id) { return mix(side.facts[id].skeleton, side.node(id).label); },
         [](const Survey& side, Id id) { return side.facts[id].skeleton; }, by_donor,
         [](const Survey& side, Id id) { return mix(side.surroundings(id), side.node(id).label); },
         [](const Survey& side, Id id) { return side.node(id).role == Role::donation ? 0 : side.node(id).label; },
         [](const Survey& side, Id id) { return side.node(id).role == Role::donation ? 0 : mix(side.kind(id), 0); }});
  }

  // The earliest new values, where the walk from the outputs did not get that far.
  void walk_from_frontier() {
    std::array<std::vector<Id>, 2> frontier;
    for (size_t side = 0; side < 2; ++side) {
      const Survey& survey = sides_[side];
      DigestSet seen;
      for (Id id = 0; id < survey.graph->size(); ++id) {
        const Survey::Facts& its = survey.facts[id];
        if (!its.changed || its.fixed || !its.used) continue;
        const auto is_old = [&](Edge edge) {
          return !survey.facts[edge.source].changed || survey.facts[edge.source].fixed;
        };
        if (!std::ranges::all_of(survey.graph->sources(id), is_old)) continue;
        if (its.explained) seen.insert(survey.node(id).value);
        frontier[side].push_back(id);
      }
      std::erase_if(frontier[side], [&](Id id) { return !seen.insert(survey.node(id).value).second; });
      for (const Id id : frontier[side]) sides_[side].facts[id].visited = false;
    }
    const Key by_scope = [](const Survey& side, Id id) -> Digest {
      const std::string scope = side.graph->module->source(side.graph->instruction(id)).scope;
      // The first part is the jitted function's name.
      return scope.empty() ? 0 : digest_of(std::string_view(scope).substr(scope.find('/') + 1));
    };
    walk_pairs(frontier, {[](const Survey& side, Id id) { return mix(side.facts[id].skeleton, side.inflow(id)); },
                          [&](const Survey& side, Id id) { return by_scope(side, id) * side.kind(id); },
                          [](const Survey& side, Id id) { return side.inflow(id); }, by_scope});
  }

  void walk_pairs(std::array<std::vector<Id>, 2>& candidates, const std::vector<Key>& keys) {
    for (const Key& key : keys) {
      for (const NodePair pair : pair_by_key(candidates, [&](size_t side, Id id) { return key(sides_[side], id); })) {
        stack_.push_back({pair, pair});
        while (!stack_.empty()) {
          const Step step = stack_.back();
          stack_.pop_back();
          visit(step);
        }
      }
    }
    for (const Id id : candidates[0]) note({{id, kNone}, {id, kNone}}, Cause::Kind::structure);
    for (const Id id : candidates[1]) note({{kNone, id}, {kNone, id}}, Cause::Kind::structure);
  }

  void note(const Step& step, Cause::Kind kind, bool is_local = false) {
    const auto spreads = [&](size_t side) { return step.users[side] != kNone && facts(step.users, side).changed; };
    findings_.push_back({{kind, step.nodes, step.users}, is_local, {spreads(0), spreads(1)}});
    for (size_t side = 0; side < 2; ++side) {
      if (spreads(side) && (is_local || kind != Cause::Kind::structure)) facts(step.users, side).explained = true;
    }
  }

  void visit(Step step) {
    const NodePair pair = step.nodes;
    if (node(pair, 0).value == node(pair, 1).value) return;
    const bool fixed = facts(pair, 0).fixed && facts(pair, 1).fixed;
    const bool same_kind = sides_[0].kind(pair[0]) == sides_[1].kind(pair[1]);
    const bool both_old = !facts(pair, 0).changed && !facts(pair, 1).changed;
    if (same_kind && node(pair, 0).role == Role::constant) return note(step, Cause::Kind::label, true);
    if (facts(pair, 0).visited && facts(pair, 1).visited && !both_old) return;
    if (skip_extra_nodes(step, 0) || skip_extra_nodes(step, 1)) return;
    if (both_old && !(fixed && same_kind && !facts(pair, 0).visited)) return note(step, Cause::Kind::operand, true);

    facts(pair, 0).visited = facts(pair, 1).visited = true;
    if (!fixed) step.users = pair;
    const std::vector<NodePair> sources = pair_sources(pair);
    const bool same_count = graphs_[0]->sources(pair[0]).size() == graphs_[1]->sources(pair[1]).size();
    const bool alike = same_count && std::ranges::all_of(sources, [&](NodePair of) { return likeness(of) >= 2; });
    if (!same_kind && !(alike && !sources.empty())) return note(step, Cause::Kind::structure);
    pairs_.push_back(pair);
    if (node(pair, 0).label != node(pair, 1).label) {
      note(step, Cause::Kind::label, alike);
    } else if (!same_count) {
      note(step, Cause::Kind::structure);
    } else if (sum_of_sources(pair, 0) == sum_of_sources(pair, 1)) {
      return note(step, Cause::Kind::order, true);
    }
    for (const NodePair source : sources) stack_.push_back({source, step.users});
  }

  Digest sum_of_sources(NodePair pair, size_t side) const {
    Digest sum = 0;
    for (const Edge& edge : graphs_[side]->sources(pair[side])) sum += sides_[side].node(edge.source).value;
    return sum;
  }

  int likeness(NodePair pair) {
    if (node(pair, 0).value == node(pair, 1).value) return 16;
    return (facts(pair, 0).skeleton == facts(pair, 1).skeleton ? 4 : 0) +
           (node(pair, 0).label == node(pair, 1).label ? 2 : 0) +
           (sides_[0].kind(pair[0]) == sides_[1].kind(pair[1]) ? 1 : 0);
  }

  std::vector<NodePair> pair_sources(NodePair pair) {
    const auto before = graphs_[0]->sources(pair[0]);
    const auto after = graphs_[1]->sources(pair[1]);
    std::vector<NodePair> sources;
    for (size_t i = 0; i < std::min(before.size(), after.size()); ++i)
      sources.push_back({before[i].source, after[i].source});
    if (before.size() == 2 && after.size() == 2 && before[0].port == before[1].port) {
      const std::vector<NodePair> crossed = {{sources[0][0], sources[1][1]}, {sources[1][0], sources[0][1]}};
      const auto score = [&](const std::vector<NodePair>& pairs, bool closely) {
        int sum = 0;
        for (const NodePair one : pairs) {
          sum += closely ? static_cast<int>(sides_[0].surroundings(one[0]) == sides_[1].surroundings(one[1]))
                         : likeness(one);
        }
        return sum;
      };
      const int gain = score(crossed, false) - score(sources, false);
      if (gain > 0 || (gain == 0 && score(crossed, true) > score(sources, true))) return crossed;
    }
    return sources;
  }

  // Finds the other side's node a few steps upstream on `side`, which then has instructions that the other lacks.
  bool skip_extra_nodes(const Step& step, size_t side) {
    const Survey& survey = sides_[side];
    const Id start = step.nodes[side];
    const bool is_view = survey.node(start).role == Role::view && node(step.nodes, 1 - side).role != Role::view;
    if (!survey.facts[start].changed && !is_view) return false;
    if (!is_view && facts(step.nodes, 0).skeleton == facts(step.nodes, 1).skeleton) return false;
    constexpr size_t kMostCandidates = 8;
    std::array<Id, kMostCandidates> upstream = {start};
    size_t count = 1;
    for (size_t i = 0; i < count; ++i) {
      for (const Edge& edge : survey.graph->sources(upstream[i])) {
        if (count == kMostCandidates) return false;
        NodePair pair = step.nodes;
        pair[side] = upstream[count++] = edge.source;
        if (!is_view && likeness(pair) < 4) continue;
        NodePair extra = {kNone, kNone};
        extra[side] = upstream[i];
        NodePair users = step.users;
        if (!survey.facts[upstream[i]].fixed) users[side] = upstream[i];
        sides_[side].facts[start].visited = sides_[side].facts[upstream[i]].visited = true;
        note({extra, users}, Cause::Kind::structure, !is_view);
        stack_.push_back({pair, step.users});
        return true;
      }
    }
    return false;
  }

  GraphPair graphs_;
  std::array<Survey, 2> sides_;
  std::vector<Step> stack_;
  std::vector<NodePair> pairs_;
  std::vector<Finding> findings_;
};

}  // namespace

Alignment align(const GraphPair& graphs) { return Aligner(graphs).run(); }

}  // namespace shakedown::judge::hlo
