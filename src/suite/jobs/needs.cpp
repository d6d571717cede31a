#include "suite/jobs/needs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/text.h"

namespace shakedown::suite {
namespace {

using AxisNames = std::vector<std::string_view>;  // sorted

AxisNames axes_of(const Row& row) {
  AxisNames names;
  for (const Cell* cell : row.cells) {
    if (cell->is_axis) names.push_back(cell->key());
  }
  std::ranges::sort(names);
  return names;
}

std::string values_on(const Row& row, const AxisNames& axes) {
  std::string text;
  for (const std::string_view axis : axes) text.append(row.find(axis)->value).append(1, '\0');
  return text;
}

// Finds the rows of one test that agree with a row of another on the axes both have.
class RowFinder {
 public:
  explicit RowFinder(const Test& test) : rows_(test.matrix.rows) {
    for (size_t i = 0; i < rows_.size(); ++i) groups_[axes_of(rows_[i])].rows.push_back(i);
  }

  std::vector<size_t> agreeing_with(const Row& row) {
    const AxisNames own = axes_of(row);
    std::vector<size_t> found;
    for (auto& [axes, group] : groups_) {
      AxisNames common;
      std::ranges::set_intersection(own, axes, std::back_inserter(common));
      const auto [index, fresh] = group.indexes.try_emplace(common);
      if (fresh) {
        for (const size_t i : group.rows) index->second[values_on(rows_[i], common)].push_back(i);
      }
      const auto rows = index->second.find(values_on(row, common));
      if (rows != index->second.end()) found.insert(found.end(), rows->second.begin(), rows->second.end());
    }
    return found;
  }

 private:
  // Rows with the same axes, by their values on each set of axes that has been asked about.
  struct Group {
    std::vector<size_t> rows;
    std::map<AxisNames, std::unordered_map<std::string, std::vector<size_t>>> indexes;
  };

  const std::vector<Row>& rows_;
  std::map<AxisNames, Group> groups_;
};

struct Visit {
  size_t test = 0;
  std::vector<const Need*> left;  // the next is last
};

Visit visit_of(size_t test, const CheckedTest& checked) {
  std::map<size_t, const Need*, std::greater<>> needs;
  for (const Traits& traits : checked.traits) {
    for (const Need& need : traits.needs) needs.emplace(need.test, &need);
  }
  Visit visit{test};
  for (const auto& [index, need] : needs) visit.left.push_back(need);
  return visit;
}

[[noreturn]] void reject_needs_cycle(std::span<const Test> tests, const std::vector<Visit>& path, const Need& need) {
  std::vector<std::string> names;
  for (auto visit = std::ranges::find(path, need.test, &Visit::test); visit != path.end(); ++visit) {
    names.push_back(tests[visit->test].name());
  }
  need.at.reject(
      fmt::format("\"needs\" forms a cycle: {} -> {}; remove one of these needs", join(names, " -> "), names[0]));
}

// Depth first, with a stack of its own, since a generated suite may chain thousands of tests.
std::vector<size_t> order_tests(std::span<const Test> tests, std::span<const CheckedTest> checked) {
  enum class State { waiting, open, placed };
  std::vector<State> states(tests.size(), State::waiting);
  std::vector<size_t> order;
  std::vector<Visit> path;
  const auto enter = [&](size_t test) {
    if (states[test] != State::waiting) return;
    states[test] = State::open;
    path.push_back(visit_of(test, checked[test]));
  };
  for (size_t first = 0; first < tests.size(); ++first) {
    for (enter(first); !path.empty();) {
      Visit& visit = path.back();
      if (visit.left.empty()) {
        states[visit.test] = State::placed;
        order.push_back(visit.test);
        path.pop_back();
        continue;
      }
      const Need& need = *visit.left.back();
      visit.left.pop_back();
      if (states[need.test] == State::open) reject_needs_cycle(tests, path, need);
      enter(need.test);
    }
  }
  return order;
}

void check_matches(const Row& row, const Need& need, const Test& needed, const std::vector<size_t>& found) {
  if (found.empty()) {
    need.at.reject(
        fmt::format("job {} needs test {}, but no job of it agrees on the axes both have; add that job, or "
                    "exclude this one",
                    row.name, in_quotes(needed.name())));
  }
  if (found.size() > 1 && need.shared_at) {
    need.shared_at->reject(fmt::format(
        "needs.{}.shared must mean exactly one job, but {} match job {}, such as {} and {}; add the axes in which "
        "they differ to this test's matrix",
        needed.name(), found.size(), row.name, needed.matrix.rows[found[0]].name, needed.matrix.rows[found[1]].name));
  }
}

}  // namespace

std::vector<OrderedJob> order_jobs(std::span<const Test> tests, std::span<const CheckedTest> checked) {
  std::vector<OrderedJob> jobs;
  std::vector<size_t> first_job(tests.size());
  std::unordered_map<size_t, RowFinder> finders;
  size_t pairs = 0;
  for (const size_t test : order_tests(tests, checked)) {
    first_job[test] = jobs.size();
    const std::vector<Row>& rows = tests[test].matrix.rows;
    for (size_t row = 0; row < rows.size(); ++row) {
      OrderedJob& job = jobs.emplace_back(OrderedJob{test, row});
      for (const Need& need : checked[test].of_row(row).needs) {
        const auto found = finders.try_emplace(need.test, tests[need.test]).first->second.agreeing_with(rows[row]);
        check_matches(rows[row], need, tests[need.test], found);
        pairs += found.size();
        if (pairs > kMostNeeds) {
          need.at.reject(fmt::format("\"needs\" passes the limit of {} pairs of jobs; give the tests an axis in common",
                                     kMostNeeds));
        }
        for (const size_t other : found) job.needs.push_back(first_job[need.test] + other);
      }
      if (!std::ranges::is_sorted(job.needs)) std::ranges::sort(job.needs);
    }
  }
  return jobs;
}

}  // namespace shakedown::suite
