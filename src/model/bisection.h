// What a bisection found, in terms of the two jobs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/enums.h"
#include "model/change.h"

namespace shakedown {

enum class TrialResult {
  passed,
  same_failure,
  unusable,  // did not build, or failed in another way
  infra,     // says nothing, and is not counted
};
constexpr auto words_of(TrialResult) { return enum_words("passed", "same-failure", "unusable", "infra"); }

enum class BisectionEnding {
  finished,
  out_of_budget,
  infra,        // trials keep failing for reasons of infrastructure
  good_is_bad,  // these three come from checking the ends
  bad_is_good,
  end_unusable,
};
constexpr auto words_of(BisectionEnding) {
  return enum_words("finished", "out-of-budget", "infra", "good-is-bad", "bad-is-good", "end-unusable");
}

struct NamedCulprit {
  Change change;     // from the last good version to the first bad one
  std::string note;  // such as a commit's subject
  int untested = 0;  // versions between those two that could not be told apart
};

struct NamedCause {
  std::vector<NamedCulprit> culprits;
  bool exact = true;
  // The changes to the good job that reproduce each side, as `bisect --try` takes them.
  std::vector<std::string> good;
  std::vector<std::string> bad;
};

struct TrialSummary {
  int64_t job = 0;
  std::vector<std::string> changes;
  TrialResult outcome = TrialResult::passed;
  std::optional<double> value;
};

struct BisectionAnswer {
  int64_t good_job = 0;
  int64_t bad_job = 0;
  std::string job_name;
  std::string metric;     // empty when the search was for a failure
  std::string criterion;  // in words
  BisectionEnding ending = BisectionEnding::finished;
  bool interrupted = false;
  size_t differences = 0;
  std::vector<NamedCause> causes;  // several if each is enough by itself
  std::vector<Change> not_varied;  // differences that no trial can undo
  std::vector<std::string> warnings;
  std::vector<TrialSummary> log;
  int trials = 0;  // without those lost to infrastructure
  double host_hours = 0;

  bool is_found() const { return !causes.empty() && !interrupted && ending != BisectionEnding::infra; }
};

}  // namespace shakedown
