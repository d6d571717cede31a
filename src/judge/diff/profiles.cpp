#include "judge/diff/profiles.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "judge/diff/interval.h"
#include "judge/diff/operation_table.h"

namespace shakedown::judge {
namespace {

using evidence::profile::Device;
using evidence::profile::Profile;

constexpr size_t kOperationsOfAHost = 20;
constexpr double kLeastShareOfStep = 0.01;

// By what factor an unchanged program's times may differ between runs, which the steps of one run do not show.
// A collective's time is mostly waiting, and a CPU is shared with everything else.
double rerun_factor(Device device, TimeCategory category) {
  const bool waits = category == TimeCategory::collectives || category == TimeCategory::idle;
  if (device == Device::cpu) return waits ? 5 : 2;
  return waits ? 1.25 : 1.05;
}

// The times of one side: of one host, or summed over several.
struct Times {
  Device device = Device::cpu;
  std::vector<double> steps;                // by sample
  std::vector<std::vector<double>> by_row;  // by sample; empty for a row that never ran
  std::vector<double> total_seconds;
  std::vector<int64_t> counts;
  double devices = 0;
  double span_seconds = 0;
  double idle_seconds = 0;

  void add(const Profile& profile, const std::vector<size_t>& rows, size_t row_count) {
    device = profile.device;
    add_samples(steps, profile.steps_by_sample);
    devices += static_cast<double>(profile.device_count);
    span_seconds += profile.span_seconds;
    idle_seconds += profile.idle_seconds;
    by_row.resize(row_count);
    total_seconds.resize(row_count);
    counts.resize(row_count);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rows[i] == OperationTable::kNoRow) continue;
      add_samples(by_row[rows[i]], profile.operations[i].own_seconds);
      total_seconds[rows[i]] += profile.operations[i].total_seconds;
      counts[rows[i]] += profile.operations[i].count;
    }
  }

  template <typename Number>
  static void add_samples(std::vector<double>& sums, const std::vector<Number>& samples) {
    sums.resize(std::max(sums.size(), samples.size()));
    for (size_t i = 0; i < samples.size(); ++i) sums[i] += samples[i];
  }

  double step_count() const { return std::accumulate(steps.begin(), steps.end(), 0.0); }

  std::vector<double> sum_of(const std::vector<OperationChange>& rows,
                             std::initializer_list<TimeCategory> categories) const {
    std::vector<double> sums;
    for (size_t row = 0; row < by_row.size(); ++row) {
      if (std::ranges::count(categories, rows[row].category) > 0) add_samples(sums, by_row[row]);
    }
    return sums;
  }
};

struct Samples {
  double mean = 0;
  std::vector<double> values;
};

Samples per_step(std::vector<double> sums, const Times& times) {
  sums.resize(times.steps.size());
  const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / times.step_count();
  for (size_t i = 0; i < sums.size(); ++i) sums[i] /= times.steps[i];
  return {mean, std::move(sums)};
}

TimeChange weigh(const Samples& before, const Samples& after, double factor, double step_seconds) {
  TimeChange change{{before.mean, after.mean}};
  const double size = std::abs(change.delta());
  const double between_runs = (factor - 1) * std::min(before.mean, after.mean);
  change.noise = std::max(between_runs, kLeastShareOfStep * step_seconds);
  if (size <= change.noise) return change;
  // A few steps make for a wide interval, which samples that lie far apart do not need.
  const auto& [low, high] = change.delta() > 0 ? std::tie(before, after) : std::tie(after, before);
  const bool far_apart = std::min(low.values.size(), high.values.size()) >= 2 &&
                         std::ranges::min(high.values) > factor * std::ranges::max(low.values);
  if (!far_apart) change.noise = std::max(change.noise, welch_margin(before.values, after.values, 0.99));
  change.significant = size > change.noise;
  return change;
}

void rank_operations(std::vector<OperationChange>& operations, size_t most) {
  const auto rank = [](const OperationChange& operation) {
    const TimeChange& time = operation.time;
    // A change within the noise is discounted by how far within it is.
    const double share =
        time.significant || !std::isfinite(time.noise) || time.noise == 0 ? 1 : std::abs(time.delta()) / time.noise;
    return std::tuple(time.significant, time.delta() * share, std::string_view(operation.names[1]));
  };
  std::ranges::sort(operations, std::greater(), rank);
  operations.resize(std::min(operations.size(), most));
}

StepBreakdown break_down(const std::array<Times, 2>& times, const std::vector<OperationChange>& rows,
                         size_t most_operations) {
  StepBreakdown result;
  for (size_t side = 0; side < 2; ++side) {
    result.steps[side] = times[side].step_count() / times[side].devices;
    result.step_seconds[side] = times[side].span_seconds / times[side].step_count();
  }
  const auto compare = [&](TimeCategory category, auto sums) {
    return weigh(per_step(sums(0), times[0]), per_step(sums(1), times[1]), rerun_factor(times[1].device, category),
                 std::max(result.step_seconds[0], result.step_seconds[1]));
  };
  for (const TimeCategory category : {TimeCategory::compute, TimeCategory::collectives, TimeCategory::copies}) {
    result.categories[static_cast<size_t>(category)] =
        compare(category, [&](size_t side) { return times[side].sum_of(rows, {category}); });
  }
  result.categories[static_cast<size_t>(TimeCategory::idle)] = compare(TimeCategory::idle, [&](size_t side) {
    std::vector<double> spread = times[side].steps;
    for (double& steps : spread) steps *= times[side].idle_seconds / times[side].step_count();
    return spread;
  });
  for (size_t row = 0; row < times[0].by_row.size(); ++row) {
    if (times[0].counts[row] + times[1].counts[row] == 0) continue;
    OperationChange& operation = result.operations.emplace_back(rows[row]);
    operation.time = compare(operation.category, [&](size_t side) { return times[side].by_row[row]; });
    operation.total_seconds = {times[0].total_seconds[row], times[1].total_seconds[row]};
    operation.counts = {times[0].counts[row], times[1].counts[row]};
  }
  rank_operations(result.operations, most_operations);
  return result;
}

struct HostWork {
  std::string name;
  Samples work;
};

void find_stragglers(std::vector<HostWork> hosts, size_t side, Device device, ProfileComparison& result) {
  if (hosts.size() < 2) return;
  std::ranges::sort(hosts, {}, [](const HostWork& host) { return host.work.mean; });
  const Samples& usual = hosts[(hosts.size() - 1) / 2].work;
  for (auto host = hosts.rbegin(); host != hosts.rend(); ++host) {
    const TimeChange lag =
        weigh(usual, host->work, rerun_factor(device, TimeCategory::compute), result.overall.step_seconds[side]);
    if (lag.significant && lag.delta() > 0)
      result.stragglers.push_back({side, host->name, host->work.mean, usual.mean});
  }
}

}  // namespace

std::optional<ProfileComparison> compare_profiles(const ProgramSides& sides) {
  std::array<std::vector<const evidence::programs::Host*>, 2> profiled;
  for (size_t side = 0; side < 2; ++side) {
    for (const auto& host : sides[side].hosts) {
      if (host.profile) profiled[side].push_back(&host);
    }
    if (profiled[side].empty()) return std::nullopt;
  }
  ProfileComparison result;
  OperationTable table;
  std::array<Times, 2> all;
  std::array<std::vector<HostWork>, 2> work;
  for (const HostPair& hosts : pair_hosts(profiled)) {
    const auto rows = table.add(hosts);
    std::array<Times, 2> own;
    for (size_t side = 0; side < 2; ++side) {
      own[side].add(*hosts[side]->profile, rows[side], table.rows().size());
      // Where one side has fewer hosts, its first stands in for the missing ones, and counts once.
      const bool is_repeat = std::ranges::count(work[side], hosts[side]->name, &HostWork::name) > 0;
      all[side].add(is_repeat ? Profile{hosts[side]->profile->device} : *hosts[side]->profile,
                    is_repeat ? std::vector<size_t>() : rows[side], table.rows().size());
      if (is_repeat) continue;
      work[side].push_back(
          {hosts[side]->name,
           per_step(own[side].sum_of(table.rows(), {TimeCategory::compute, TimeCategory::copies}), own[side])});
    }
    result.hosts.push_back({{hosts[0]->name, hosts[1]->name}, break_down(own, table.rows(), kOperationsOfAHost)});
  }
  result.overall = break_down(all, table.rows(), table.rows().size());
  result.matched_by_graph = table.matched_by_graph();
  for (size_t side = 0; side < 2; ++side) find_stragglers(std::move(work[side]), side, all[side].device, result);
  return result;
}

}  // namespace shakedown::judge
