// Whether two HLO modules are the same program.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "judge/diff/hlo/difference.h"
#include "judge/diff/hlo/totals.h"
#include "model/verdict.h"

namespace shakedown::judge::hlo {

struct ModuleComparison {
  Sameness verdict = Sameness::unknown;
  std::string reason;  // why it is unknown, or in what it is merely equivalent
  std::vector<Difference> differences;
  Totals before;
  Totals after;
};

ModuleComparison compare_modules(const evidence::hlo::Module& before, const evidence::hlo::Module& after);

// For the instructions that a profile times: the name after, by the name before, of those in the same place in the
// graph.
std::unordered_map<std::string, std::string> match_operations(const evidence::hlo::Module& before,
                                                              const evidence::hlo::Module& after);

}  // namespace shakedown::judge::hlo
