// Compares all the programs of two sides: pairs their hosts, and the modules of each pair of hosts.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "evidence/programs/loader.h"
#include "judge/diff/hlo/compare.h"
#include "model/comparison/programs.h"

namespace shakedown::judge {

using ProgramSides = std::array<evidence::programs::Side, 2>;

// Nothing if neither side has a program. `only` are globs for the programs' names; none selects all.
std::optional<HloComparison> compare_programs(const ProgramSides& sides, const std::vector<std::string>& only);

// By name where both sides have the same names, and otherwise in order. Spare hosts go with the other side's first.
using HostPair = std::array<const evidence::programs::Host*, 2>;
std::vector<HostPair> pair_hosts(const std::array<std::vector<const evidence::programs::Host*>, 2>& hosts);

}  // namespace shakedown::judge
