#include "judge/diff/hlo/isomorphism.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "base/parallel.h"

namespace shakedown::judge::hlo {
namespace {

constexpr uint32_t kScopePort = kNone - 1;
constexpr Id kNodesWorthAThread = 20'000;

template <typename Visit>
void for_each_dependency(const Graph& graph, Id node, Visit visit) {
  for (const Edge& edge : graph.sources(node)) visit(edge);
  if (graph.nodes[node].scope != kNone) visit(Edge{graph.nodes[node].scope, kScopePort});
}

Digest sum_of_values(const Graph& graph) {
  Digest sum = 0;
  for (const Node& node : graph.nodes) sum += node.value;
  return sum;
}

// A digest of what flows into each node and of what it flows into. Most nodes are unique by this alone.
std::vector<Digest> colours_of(const Graph& graph) {
  std::vector<Digest> colours(graph.size());
  for (Id node = graph.size(); node-- > 0;) {
    const Digest colour = colours[node] = mix(graph.nodes[node].value, colours[node]);
    for_each_dependency(graph, node, [&](Edge edge) { colours[edge.source] += mix(edge.port, colour); });
  }
  for (Id node = 0; node < graph.size(); ++node) {
    Digest inflow = 0;
    for_each_dependency(graph, node, [&](Edge edge) { inflow += mix(edge.port, colours[edge.source]); });
    colours[node] = mix(colours[node], inflow);
  }
  return colours;
}

bool keeps_structure(const Graph& before, const Graph& after, const std::vector<Id>& mapping) {
  std::vector<std::pair<uint32_t, Id>> mapped;
  std::vector<std::pair<uint32_t, Id>> actual;
  for (Id node = 0; node < before.size(); ++node) {
    mapped.clear();
    actual.clear();
    for_each_dependency(before, node, [&](Edge edge) { mapped.emplace_back(edge.port, mapping[edge.source]); });
    for_each_dependency(after, mapping[node], [&](Edge edge) { actual.emplace_back(edge.port, edge.source); });
    if (mapped != actual) {
      std::ranges::sort(mapped);
      std::ranges::sort(actual);
    }
    if (mapped != actual || before.nodes[node].label != after.nodes[mapping[node]].label) return false;
  }
  return true;
}

// One graph's half of a partition into cells of nodes that cannot yet be told apart.
struct Half {
  const Graph* graph = nullptr;
  std::vector<Id> order;  // each cell is the same run of this in both halves
  std::vector<Id> position;
  std::vector<Id> cell;
  std::vector<uint32_t> first_user;
  std::vector<Edge> users;
  std::vector<Digest> tally;  // of a node's edges to the cell that is splitting others; 0 if it has none
  std::vector<Id> touched;

  void index_users() {
    first_user.assign(graph->size() + 1, 0);
    for (Id node = 0; node < graph->size(); ++node) {
      for_each_dependency(*graph, node, [&](Edge edge) { ++first_user[edge.source]; });
    }
    std::partial_sum(first_user.begin(), first_user.end(), first_user.begin());
    users.resize(first_user.back());
    for (Id node = 0; node < graph->size(); ++node) {
      for_each_dependency(*graph, node, [&](Edge edge) { users[--first_user[edge.source]] = {node, edge.port}; });
    }
    tally.assign(graph->size(), 0);
  }

  void move(Id node, Id to) {
    const Id other = order[to];
    std::swap(order[position[node]], order[to]);
    std::swap(position[node], position[other]);
  }
};

// Partition refinement in Hopcroft's manner, on both graphs in step. Where it stalls, it guesses a pair.
class Matcher {
 public:
  Matcher(const Graph& before, const Graph& after) : budget_(200 * (before.size() + before.edges.size()) + 1'000'000) {
    halves_[0].graph = &before;
    halves_[1].graph = &after;
  }

  Isomorphism match() {
    if (!start()) return {};
    if (cells_.size() < halves_[0].order.size()) {
      for (Half& half : halves_) half.index_users();
      for (Id cell = 0; cell < cells_.size(); ++cell) enqueue(cell);
      if (!refine()) return {};
      if (!search()) return {budget_ < 0 ? Isomorphism::Result::gave_up : Isomorphism::Result::none};
    }
    std::vector<Id> mapping(halves_[0].order.size());
    for (size_t i = 0; i < mapping.size(); ++i) mapping[halves_[0].order[i]] = halves_[1].order[i];
    if (!keeps_structure(*halves_[0].graph, *halves_[1].graph, mapping)) return {};
    return {Isomorphism::Result::found, std::move(mapping)};
  }

 private:
  struct Cell {
    Id first;
    Id size;
    Id parent;
    bool queued = false;
  };
  struct Guess {
    Id cell;
    size_t cells_before;
    Id node;
    Id first_choice;
    bool has_failed = false;
    std::vector<Id> other_choices;
  };

  bool start() {
    const Id size = halves_[0].graph->size();
    std::array<std::vector<std::pair<Digest, Id>>, 2> sorted;
    const auto prepare = [&](size_t side) {
      for (const Digest colour : colours_of(*halves_[side].graph))
        sorted[side].emplace_back(colour, sorted[side].size());
      std::ranges::sort(sorted[side]);
      halves_[side].position.resize(size);
      halves_[side].cell.resize(size);
    };
    parallel_for(2, prepare, size < kNodesWorthAThread ? 1 : 2);
    for (Id i = 0; i < size; ++i) {
      if (sorted[0][i].first != sorted[1][i].first) return false;
      if (i == 0 || sorted[0][i].first != sorted[0][i - 1].first) cells_.push_back({i, 0, kNone});
      ++cells_.back().size;
      for (size_t side = 0; side < 2; ++side) {
        const Id node = sorted[side][i].second;
        halves_[side].order.push_back(node);
        halves_[side].position[node] = i;
        halves_[side].cell[node] = static_cast<Id>(cells_.size() - 1);
      }
    }
    return true;
  }

  void enqueue(Id cell) {
    if (!std::exchange(cells_[cell].queued, true)) queue_.push_back(cell);
  }

  void count_neighbours(Half& half, const Cell& splitter) {
    const auto touch = [&](Id node, Digest weight) {
      --budget_;
      if (cells_[half.cell[node]].size == 1) return;
      if (half.tally[node] == 0) half.touched.push_back(node);
      half.tally[node] += weight;
    };
    for (Id i = splitter.first; i < splitter.first + splitter.size; ++i) {
      const Id node = half.order[i];
      for_each_dependency(*half.graph, node, [&](Edge edge) { touch(edge.source, mix(edge.port, 1)); });
      for (uint32_t user = half.first_user[node]; user < half.first_user[node + 1]; ++user) {
        touch(half.users[user].source, mix(half.users[user].port, 2));
      }
    }
    std::ranges::sort(half.touched, {}, [&](Id node) { return std::pair(half.cell[node], half.tally[node]); });
  }

  // Moves equally many nodes of each half, all from one cell, to a new cell at its end.
  void split_off(std::span<const Id> before, std::span<const Id> after) {
    const Id parent = halves_[0].cell[before[0]];
    const auto size = static_cast<Id>(before.size());
    cells_[parent].size -= size;
    const Id first = cells_[parent].first + cells_[parent].size;
    for (size_t side = 0; side < 2; ++side) {
      for (Id i = 0; i < size; ++i) {
        const Id node = (side == 0 ? before : after)[i];
        halves_[side].move(node, first + i);
        halves_[side].cell[node] = static_cast<Id>(cells_.size());
      }
    }
    cells_.push_back({first, size, parent});
    // What the larger part would split, the smaller part and the whole cell have split already.
    enqueue(cells_[parent].queued || size <= cells_[parent].size ? static_cast<Id>(cells_.size() - 1) : parent);
  }

  bool split_touched() {
    const auto key = [&](size_t side, size_t i) {
      const Id node = halves_[side].touched[i];
      return std::pair(halves_[side].cell[node], halves_[side].tally[node]);
    };
    const size_t count = halves_[0].touched.size();
    if (count != halves_[1].touched.size()) return false;
    for (size_t first = 0, end = 0; first < count; first = end) {
      const auto group = key(0, first);
      for (; end < count && key(0, end) == group; ++end) {
        if (key(1, end) != group) return false;
      }
      if (end - first == cells_[group.first].size) continue;
      split_off(std::span(halves_[0].touched).subspan(first, end - first),
                std::span(halves_[1].touched).subspan(first, end - first));
    }
    return true;
  }

  // False if the two halves turn out to differ.
  bool refine() {
    bool alike = true;
    while (!queue_.empty()) {
      const Id splitter = queue_.back();
      queue_.pop_back();
      cells_[splitter].queued = false;
      if (!alike) continue;
      for (Half& half : halves_) count_neighbours(half, cells_[splitter]);
      alike = split_touched();
      for (Half& half : halves_) {
        for (const Id node : half.touched) half.tally[node] = 0;
        half.touched.clear();
      }
    }
    return alike;
  }

  void undo_splits(size_t cells_before) {
    for (; cells_.size() > cells_before; cells_.pop_back()) {
      const Cell& cell = cells_.back();
      cells_[cell.parent].size += cell.size;
      for (Half& half : halves_) {
        for (Id i = cell.first; i < cell.first + cell.size; ++i) half.cell[half.order[i]] = cell.parent;
      }
    }
  }

  bool try_pair(Id before, Id after) {
    split_off({&before, 1}, {&after, 1});
    return refine();
  }

  // Takes guesses back until one has an alternative that holds.
  bool back_up(std::vector<Guess>& guesses) {
    while (!guesses.empty() && budget_ >= 0) {
      Guess& guess = guesses.back();
      undo_splits(guess.cells_before);
      if (!std::exchange(guess.has_failed, true)) {
        const auto first = halves_[1].order.begin() + cells_[guess.cell].first;
        std::remove_copy(first, first + cells_[guess.cell].size, std::back_inserter(guess.other_choices),
                         guess.first_choice);
        budget_ -= cells_[guess.cell].size;
      }
      if (guess.other_choices.empty()) {
        guesses.pop_back();
        continue;
      }
      const Id choice = guess.other_choices.back();
      guess.other_choices.pop_back();
      if (try_pair(guess.node, choice)) return true;
    }
    return false;
  }

  bool search() {
    std::vector<Guess> guesses;
    for (Id cell = 0; cell < cells_.size();) {
      --budget_;
      if (cells_[cell].size == 1) {
        ++cell;
        continue;
      }
      const Id last = cells_[cell].first + cells_[cell].size - 1;
      guesses.push_back({cell, cells_.size(), halves_[0].order[last], halves_[1].order[last]});
      if (try_pair(guesses.back().node, guesses.back().first_choice)) continue;
      if (!back_up(guesses)) return false;
      cell = guesses.back().cell;
    }
    return true;
  }

  std::array<Half, 2> halves_;
  std::vector<Cell> cells_;
  std::vector<Id> queue_;
  int64_t budget_;
};

}  // namespace

Isomorphism find_isomorphism(const Graph& before, const Graph& after) {
  if (before.size() != after.size() || sum_of_values(before) != sum_of_values(after)) return {};
  return Matcher(before, after).match();
}

}  // namespace shakedown::judge::hlo
