// What a comparison cannot see: the sides' own doubts, and the hosts, ranks and results that one of them lacks.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "judge/diff/training.h"
#include "model/comparison/comparison.h"
#include "model/doubt.h"
#include "model/measurements.h"

namespace shakedown::judge {

struct RunEvidence {
  std::string name;  // "job 12", or a path
  Coverage coverage;
  Doubts doubts;
  std::vector<std::string> allow;  // kinds of doubt
};
// Of each side's runs, in the order of its SideRuns.
using SideEvidence = std::array<std::vector<RunEvidence>, 2>;

bool is_about_an_empty_file(const Doubt& doubt);

// `dumping_hosts`: how many hosts of each side left HLO.
std::vector<ComparedDoubt> doubts_between(const SideEvidence& found, const SideRuns& runs,
                                          const std::array<size_t, 2>& dumping_hosts = {});

}  // namespace shakedown::judge
