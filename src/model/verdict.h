// The verdicts on a job, on a comparison and on a run. Their words are stored, so a released one stays.
#pragma once

#include <algorithm>

#include "base/enums.h"

namespace shakedown {

enum class Verdict { passed, failed, regressed, infra, skipped, cancelled };
constexpr auto words_of(Verdict) {
  return enum_words("passed", "failed", "regressed", "infra", "skipped", "cancelled");
}

// Of two sides, or of one part of them. In rising order of concern: a whole is as bad as its worst part.
enum class Sameness { same, equivalent, unknown, different };
constexpr auto words_of(Sameness) { return enum_words("same", "equivalent", "unknown", "different"); }
constexpr Sameness worse(Sameness first, Sameness second) { return std::max(first, second); }

// The commands' exit statuses 0, 1 and 3.
enum class RunVerdict { passed, failed, undecided };

}  // namespace shakedown
