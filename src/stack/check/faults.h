// The reasons for which libraries would fail to load, whether or not anything loads them.
#pragma once

#include <vector>

#include "stack/check/linkage.h"

namespace shakedown::stack {

struct Fault {
  enum class Kind { damaged, wrong_machine, wrong_python, missing_library, missing_version, missing_symbol };

  Kind kind = Kind::damaged;
  const Library* library = nullptr;
  std::string_view wanted{};  // the library or the version that is missing
  // What comes nearest: the library for another machine or out of the search's reach, the one that lacks the version,
  // or the one outside the scope that defines the symbol.
  const Library* other = nullptr;
  std::vector<SymbolUse> symbols{};  // the loader stops at the first
  std::vector<NearMatch> matches{};  // the first symbol's, if `explains_first`, and then others that tell more
  bool explains_first = false;
  bool mismatch = false;     // it was plainly built against another build of something that it loads
  bool may_be_fine = false;  // the order of imports, or the job's host, may yet supply what is wanted
  bool up_to_host = false;   // it links to a driver or toolkit of the system, which the job's host has its own of
};

// At most one for each library, but for missing libraries.
std::vector<Fault> find_faults(CheckContext& context, Linkage& linkage);
// In words. `package` is the one whose import meets the fault.
StackFinding explain_fault(const Fault& fault, const InstalledPackage& package, const Linkage& linkage,
                           const CheckContext& context);

}  // namespace shakedown::stack
