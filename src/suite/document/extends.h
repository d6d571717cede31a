// Stacks as they are once `extends` and the suite's `registry` have been applied.
#pragma once

#include "suite/document/document.h"

namespace shakedown::suite {

// Lists are joined, and an entry for a package replaces the parent's; maps merge; `setup` scripts follow one another.
Definitions derive_stacks(const Document& document);

}  // namespace shakedown::suite
