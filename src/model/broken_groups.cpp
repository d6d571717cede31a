#include "model/broken_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace shakedown {
namespace {

using AxisSetting = std::pair<std::string, std::string>;
using SharedAxes = std::vector<AxisSetting>;

// Each of a job's axes, and each pair of them.
std::vector<SharedAxes> axis_choices(const JobTraits& job) {
  std::vector<SharedAxes> choices;
  for (auto first = job.axes.begin(); first != job.axes.end(); ++first) {
    choices.push_back({*first});
    for (auto second = std::next(first); second != job.axes.end(); ++second) choices.push_back({*first, *second});
  }
  return choices;
}

struct AxisTally {
  std::vector<size_t> broken;
  size_t passed = 0;
};
using AxisTallies = std::map<SharedAxes, AxisTally>;

AxisTallies tally_axes(std::span<const JobTraits> jobs) {
  AxisTallies tallies;
  for (size_t index = 0; index < jobs.size(); ++index) {
    for (const SharedAxes& choice : axis_choices(jobs[index])) {
      AxisTally& tally = tallies[choice];
      if (jobs[index].broke) tally.broken.push_back(index);
      if (!jobs[index].broke) ++tally.passed;
    }
  }
  return tallies;
}

std::string axes_summary(const SharedAxes& shared, const AxisTallies& tallies) {
  constexpr size_t kMostNamed = 4;
  std::vector<std::string> parts;
  for (const auto& [axis, value] : shared) parts.push_back(fmt::format("{} {}", axis, value));
  std::vector<std::string> spared;
  for (const auto& [other, tally] : tallies) {
    if (shared.size() == 1 && other.size() == 1 && other[0].first == shared[0].first && tally.broken.empty()) {
      spared.push_back(other[0].second);
    }
  }
  std::string all = "all on " + join(parts, " and ");
  if (spared.empty()) return all;
  if (spared.size() > kMostNamed) return fmt::format("{}, none on {} others", all, spared.size());
  return all + ", none on " + join(spared, " or ");
}

std::vector<Change> changes_of_all(std::span<const JobTraits> jobs, const std::vector<size_t>& members) {
  std::vector<Change> shared = jobs[members.front()].changed;
  for (const size_t member : members) {
    const std::vector<Change>& own = jobs[member].changed;
    std::erase_if(shared, [&](const Change& change) { return std::ranges::find(own, change) == own.end(); });
  }
  return shared;
}

// The axes that most of the jobs left share, and that no job which passed has. Empty if no two share any.
BrokenGroup largest_by_axes(const AxisTallies& tallies, const std::set<size_t>& left) {
  BrokenGroup best;
  const SharedAxes* best_axes = nullptr;
  for (const auto& [axes, tally] : tallies) {
    if (tally.passed > 0 || tally.broken.size() < std::max<size_t>(2, best.jobs.size())) continue;
    std::vector<size_t> members;
    std::ranges::copy_if(tally.broken, std::back_inserter(members), [&](size_t job) { return left.contains(job); });
    const bool simpler = best_axes != nullptr && members.size() == best.jobs.size() && axes.size() < best_axes->size();
    if (members.size() < 2 || (members.size() <= best.jobs.size() && !simpler)) continue;
    best.jobs = std::move(members);
    best_axes = &axes;
  }
  if (best_axes != nullptr) best.summary = axes_summary(*best_axes, tallies);
  return best;
}

void add_groups_by_change(std::span<const JobTraits> jobs, const std::set<size_t>& left,
                          std::vector<BrokenGroup>& groups) {
  std::map<std::pair<ChangeKind, std::string>, std::vector<size_t>> by_likeliest;
  for (const size_t job : left) {
    if (!jobs[job].changed.empty()) by_likeliest[{jobs[job].changed[0].kind, jobs[job].changed[0].name}].push_back(job);
  }
  for (const auto& [change, members] : by_likeliest) {
    if (members.size() > 1)
      groups.push_back({members, fmt::format("all after a change to {} {}", name_of(change.first), change.second)});
  }
}

}  // namespace

std::vector<BrokenGroup> group_broken_jobs(std::span<const JobTraits> jobs) {
  std::set<size_t> left;
  for (size_t index = 0; index < jobs.size(); ++index) {
    if (jobs[index].broke) left.insert(index);
  }
  std::vector<BrokenGroup> groups;
  if (left.size() < 2) return groups;
  if (left.size() == jobs.size()) {
    groups.push_back({{left.begin(), left.end()}, "none passed"});
    left.clear();
  }
  const AxisTallies tallies = tally_axes(jobs);
  for (BrokenGroup group; !(group = largest_by_axes(tallies, left)).jobs.empty();) {
    for (const size_t job : group.jobs) left.erase(job);
    groups.push_back(group);
  }
  add_groups_by_change(jobs, left, groups);
  for (BrokenGroup& group : groups) group.changed = changes_of_all(jobs, group.jobs);
  std::ranges::sort(groups, {},
                    [](const BrokenGroup& group) { return std::pair(-std::ssize(group.jobs), group.jobs[0]); });
  return groups;
}

}  // namespace shakedown
