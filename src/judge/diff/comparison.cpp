#include "judge/diff/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "judge/cost/programs.h"
#include "judge/diff/allowances.h"
#include "judge/diff/profiles.h"
#include "judge/first_few.h"

namespace shakedown::judge {
namespace {

std::string contents_of(const evidence::programs::Side& side, const std::vector<RunMetrics>& runs) {
  std::set<std::string> programs;
  std::set<std::string> metrics;
  size_t profiles = 0;
  for (const auto& host : side.hosts) {
    for (const auto& program : host.programs) programs.insert(program.own_name());
    profiles += host.profile.has_value();
  }
  for (const RunMetrics& run : runs) {
    for (const auto& metric : run) metrics.insert(metric.name);
  }
  std::vector<std::string> parts;
  if (!programs.empty()) parts.push_back(fmt::format("HLO ({})", first_few(programs, 4, ", ")));
  if (profiles > 0) parts.push_back(count_of(profiles, "profile"));
  if (!metrics.empty()) parts.push_back(fmt::format("metrics ({})", first_few(metrics, 4, ", ")));
  return parts.empty() ? "no HLO, profile or metric" : join(parts, ", ");
}

}  // namespace

Comparison compare_sides(const ProgramSides& programs, const SideRuns& runs, const HostLosses& host_losses,
                         const SideEvidence& found, const ComparisonOptions& options) {
  Comparison comparison{
      .cost = compare_costs(programs, options.modules),
      .hlo = compare_programs(programs, options.modules),
      .loss =
          compare_loss(runs, options.tolerance.value_or(options.held_to.loss_tolerance.value_or(kDefaultLossTolerance)),
                       host_losses),
      .speed = compare_speed(runs),
      .profile = compare_profiles(programs)};
  comparison.held_to = options.held_to;
  comparison.allowances = hold_to_allowances(options.held_to, runs, comparison.speed);
  comparison.doubts =
      doubts_between(found, runs, comparison.hlo ? comparison.hlo->host_counts : std::array<size_t, 2>());
  for (const ComparedDoubt& each : comparison.doubts) comparison.warnings.push_back(each.doubt.text);
  if (comparison.hlo) std::ranges::copy(comparison.hlo->warnings, std::back_inserter(comparison.warnings));
  for (size_t side = 0; side < 2; ++side) {
    comparison.contents[side] = contents_of(programs[side], runs[side]);
    bool has_profile = false;
    for (const auto& host : programs[side].hosts) {
      for (const auto& program : host.programs)
        std::ranges::copy(program.memory.damage, std::back_inserter(comparison.warnings));
      has_profile |= host.profile.has_value();
      const bool is_told =
          host.profile_damage.empty() || (comparison.hlo && comparison.hlo->reason == host.profile_damage);
      if (!is_told) comparison.warnings.push_back(host.profile_damage);
      std::ranges::copy(host.unread_profiles, std::back_inserter(comparison.warnings));
    }
    if (has_profile && !comparison.profile)
      comparison.warnings.push_back(fmt::format("only {} has a profile", side == 0 ? "before" : "after"));
  }
  return comparison;
}

}  // namespace shakedown::judge
