// The flags of `xpk workload create`, by name.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "suite/xpk/words.h"

namespace shakedown::suite {

// Each flag's values, in order. A flag that takes none has an empty one.
using XpkFlags = std::map<std::string, std::vector<ShellWord>>;

// `create-pathways` gives --use-pathways. Rejects another command, and a flag that xpk does not have.
XpkFlags read_xpk_flags(const std::vector<ShellWord>& words);

}  // namespace shakedown::suite
